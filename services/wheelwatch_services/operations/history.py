"""Puts readings in their wheels' histories, and brings those wheels' cases up to date.

The caller holds the locks of the vehicles, or of the passage for wheels that cannot be named.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import reduce
from itertools import count

from wheelwatch.records.cases import Case, CaseEvent, Reading
from wheelwatch.records.consist import Wheel
from wheelwatch.records.ids import content_id
from wheelwatch.rules.alerts import place_in_train
from wheelwatch.rules.cases import (
    case_of,
    closes,
    event_of,
    followed_up,
    in_order,
    seen_again,
    spell_of,
)
from wheelwatch.rules.readings import WheelKey, alerts_on
from wheelwatch_services.store.cases import cases_of_wheel, find_case
from wheelwatch_services.store.readings import alerting_readings, replace_readings
from wheelwatch_services.store.reports import reports_on
from wheelwatch_services.store.transaction import Transaction

Changes = list[tuple[WheelKey, CaseEvent]]
"""For `store.cases.save_changes`."""


def record_readings(
    tx: Transaction, old: Mapping[WheelKey, Reading], new: Mapping[WheelKey, Reading], now: datetime
) -> Changes:
    """Replace one passage's readings. `old` is empty unless it is being judged again."""
    gone, come = swap_readings(tx, old, new)
    gone, come = ({key: r for key, r in each.items() if alerts_on(r)} for each in (gone, come))
    left = {_place(each): key for key, each in gone.items() if key not in come}
    changes: Changes = []
    heirs = {}
    for key, reading in come.items():
        source, time = left.get(_place(reading)), reading.measured_at
        moved = case_at(tx, source, time) if source else None
        # What was done about a case of several passages was not done about this wheel.
        forebears = [moved] if moved and moved.sightings == 1 else []
        added = None if key in gone else reading
        own = settle(tx, key, reading.wheel, time, now, added=added, forebears=forebears)
        heirs[source] = own[0][1].case.id if own else None
        changes += own
    for key, reading in gone.items():
        if key not in come:
            changes += settle(tx, key, reading.wheel, reading.measured_at, now, heir=heirs.get(key))
    return changes


def swap_readings(
    tx: Transaction, old: Mapping[WheelKey, Reading], new: Mapping[WheelKey, Reading]
) -> tuple[dict[WheelKey, Reading], dict[WheelKey, Reading]]:
    """Return the readings that have gone, and those that have come. Cases stay as they are."""
    gone = {key: each for key, each in old.items() if new.get(key) != each}
    come = {key: each for key, each in new.items() if old.get(key) != each}
    replace_readings(tx, gone, come)
    return gone, come


def settle(
    tx: Transaction,
    key: WheelKey,
    wheel: Wheel | None,
    changed_at: datetime,
    now: datetime,
    *,
    added: Reading | None = None,
    forebears: Sequence[Case] = (),
    heir: str | None = None,
) -> Changes:
    """Return what follows for a wheel whose history has changed at one time.

    `added` is the change, if that is only one more alert. `forebears` are the cases that the alert
    comes from, and `heir` is the case that one has gone to.
    """
    closures = [each for each in reports_on(tx, *key) if closes(each, wheel, key.condition)]
    changed = spell_of(changed_at, closures)
    # Earlier spells cannot have changed, so the work does not grow with the wheel's age.
    start = closures[changed - 1].at if changed else None
    stored = {spell_of(each.opened_at, closures): each for each in cases_of_wheel(tx, key, start)}
    if added and (before := stored.get(changed)) and before.opened_at < changed_at:
        # Nor with the age of its case, but only with how many passages have overtaken this one.
        latest = [added]
        if changed_at <= before.last_seen_at:
            since = alerting_readings(tx, key, changed_at - timedelta(milliseconds=1))
            latest = [r for r in since if before.opened_at <= r.measured_at <= before.last_seen_at]
        seen = reduce(seen_again, in_order(latest), before)
        seen = replace(seen, sightings=before.sightings + 1)
        after = followed_up(seen, before.report, [before, *forebears], now)
        return _changes(key, before, after, now)
    spells = defaultdict(list)
    for reading in alerting_readings(tx, key, start):
        spells[spell_of(reading.measured_at, closures)].append(reading)
    changes = []
    for spell in sorted({*stored, *spells}):
        before = stored.get(spell)
        if spell in spells:
            began = closures[spell - 1].at if spell else None
            after = followed_up(
                case_of(before.id if before else _new_id(tx, key, began), spells[spell], now),
                closures[spell] if spell < len(closures) else None,
                [*([before] if before else []), *(forebears if spell == changed else [])],
                now,
            )
        else:
            after = replace(stored[spell], state="merged", merged_into=heir)
        changes += _changes(key, before, after, now)
    return changes


def case_at(tx: Transaction, key: WheelKey, time: datetime) -> Case | None:
    """Return the case of the wheel's alert at `time`."""
    spanning = (c for c in cases_of_wheel(tx, key) if c.opened_at <= time <= c.last_seen_at)
    return next(spanning, None)


def _changes(key: WheelKey, before: Case | None, after: Case, now: datetime) -> Changes:
    event = event_of(before, after, now)
    return [(key, event)] if event else []


def _new_id(tx: Transaction, key: WheelKey, began: datetime | None) -> str:
    # The first is taken only where a late report or a corrected consist has rewritten the past.
    ids = (content_id("case", *key, str(began), attempt) for attempt in count())
    return next(each for each in ids if find_case(tx, each) is None)


def _place(reading: Reading) -> object:
    return reading.alert and place_in_train(reading.alert)
