"""An event as the public alert topic carries it: CloudEvents 1.0, in Kafka's binary mode."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote

from wheelwatch.records.cases import CaseEvent
from wheelwatch.records.errors import InputError
from wheelwatch.records.result import Alert, Result
from wheelwatch.wire.codec import decode, encode
from wheelwatch_services.runtime.envelope import MAX_VALUE_BYTES, Envelope
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.runtime.topics import ALERTS
from wheelwatch_services.store.events import RECORDS, Event
from wheelwatch_services.store.outbox import NumberedEvent


def cloud_event(numbered: NumberedEvent, now_s: float, settings: Settings) -> Envelope:
    event = numbered.event
    too_large = len(event.message) > MAX_VALUE_BYTES and event.kind == "result"
    headers = {
        "content-type": "application/protobuf",
        "ce_specversion": "1.0",
        "ce_id": event.event_id,
        "ce_type": event.type,
        "ce_source": f"/wheelwatch/sites/{quote(event.site_id, safe='')}",
        "ce_subject": event.subject,
        "ce_time": datetime.fromtimestamp(event.occurred_at_s, UTC).isoformat(),
        # CloudEvents compares sequences as text.
        "ce_sequence": f"{numbered.number:020d}",
        "ce_late": str(is_late(event, now_s, settings)).lower(),
    }
    if too_large:
        headers["ce_abridged"] = "true"
    return Envelope(
        ALERTS.name(settings),
        event.subject.encode(),
        _abridged(decode(Result, event.message)) if too_large else event.message,
        {name: text.encode() for name, text in headers.items()},
    )


def event_in(message: Envelope) -> NumberedEvent:
    """The reverse of `cloud_event`. Raises InputError for any other message."""
    try:
        headers = {name: each.decode() for name, each in message.headers.items()}
        kind, value = headers["ce_type"].split(".")[1], message.value or b""
        at = datetime.fromisoformat(headers["ce_time"])
        verdict, vehicle = _verdict_and_vehicle(decode(RECORDS[kind], value), at)
        site_id = unquote(headers["ce_source"].rpartition("/")[2])
        subject, at_s = headers["ce_subject"], at.timestamp()
        event = Event(headers["ce_id"], kind, subject, value, site_id, verdict, at_s, vehicle)
        return NumberedEvent(int(headers["ce_sequence"]), event, "ce_abridged" in headers)
    except (LookupError, ValueError) as error:
        raise InputError(f"it is not one of our events ({error})") from error


def _verdict_and_vehicle(record: Any, at: datetime) -> tuple[str, str | None]:
    if isinstance(record, Alert):
        return record.level, record.vehicle
    if isinstance(record, CaseEvent):
        return record.change, record.case.alert.vehicle
    if isinstance(record, Result):
        return record.status, None
    return (
        "cleared" if record.cleared_at else "opened" if record.opened_at == at else "changed",
        None,
    )


def is_late(event: Event, now_s: float, settings: Settings) -> bool:
    return now_s - event.occurred_at_s > settings.late_after_s


def _abridged(result: Result) -> bytes:
    """Leave out as little as will make it fit. Its alerts are events of their own anyway."""
    result = replace(result, alerts=(), withheld=())
    longest_flats = tuple(replace(wheel, flats=wheel.flats[:1]) for wheel in result.wheels)
    fewer_flats = replace(result, wheels=longest_flats)
    for shorter in (result, fewer_flats, replace(fewer_flats, consist=None)):
        if len(message := encode(shorter)) <= MAX_VALUE_BYTES:
            return message
    reason = result.reason and result.reason[:10_000]
    bare = replace(result, axles=None, wheels=(), track_faults=(), consist=None, reason=reason)
    return encode(replace(bare, recording_name=result.recording_name[:1000]))
