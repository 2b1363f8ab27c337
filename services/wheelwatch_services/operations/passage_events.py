"""The events of a passage: its alerts, and then its result."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from wheelwatch.records.ids import content_id
from wheelwatch.records.result import Result, urgency
from wheelwatch.rules.alerts import place_in_train
from wheelwatch.wire.codec import encode
from wheelwatch_services.store.events import Event
from wheelwatch_services.store.results import StoredResult


def alert_events(old: Sequence[Result], new: Sequence[Result], now: datetime) -> list[Event]:
    """Return the alerts that raise a wheel's level in this passage.

    Also for a wheel that has been repaired since, or a site whose clock is behind would go unheard.
    """
    earlier = sorted((each for r in old for each in r.alerts), key=lambda each: urgency(each.level))
    raised = {place_in_train(each): urgency(each.level) for each in earlier}
    events = []
    for result in new:
        at_s = _last_seen_at_s(result, now)
        events += [
            Event(
                each.id,
                "alert",
                each.passage_id,
                encode(each),
                each.site_id,
                each.level,
                at_s,
                each.vehicle,
            )
            for each in result.alerts
            if urgency(each.level) > raised.get(place_in_train(each), -1)
        ]
    return events


def result_event(stored: StoredResult, message: bytes, now: datetime) -> Event:
    result, at_s = stored.result, _last_seen_at_s(stored.result, now)
    assert result.passage_id is not None
    event_id = content_id(result.passage_id, stored.revision, hashlib.sha256(message).hexdigest())
    return Event(
        event_id, "result", result.passage_id, message, result.site_id, result.status, at_s
    )


def _last_seen_at_s(result: Result, now: datetime) -> float:
    """Return when the last wheel was seen. A site's clock that runs ahead is not believed."""
    if result.started_at is None:
        return now.timestamp()
    times_s = [wheel.time_s for wheel in result.wheels]
    if result.axles is not None:
        times_s += result.axles.crossing_times_s[-1:].tolist()
    last_s = max((each for each in times_s if each > 0), default=0)
    return min(max(result.started_at.timestamp(), 0) + last_s, now.timestamp())
