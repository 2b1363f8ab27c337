"""Opens and clears the sites' notices: with each result, and as time passes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from wheelwatch.records.health import PassageCheck, SiteNotice
from wheelwatch.records.ids import content_id
from wheelwatch.records.result import Result
from wheelwatch.rules import notices as rules
from wheelwatch.rules.commissioning import excuse_drift
from wheelwatch.rules.drift import baseline_is_lost
from wheelwatch.wire.codec import encode
from wheelwatch_services.store import site_health as store
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.events import Event
from wheelwatch_services.store.sites import live_model_ids, lock_site, version_in_force
from wheelwatch_services.store.transaction import Transaction


def note_passage(tx: Transaction, result: Result, now: datetime) -> Result:
    """Update the site's notices. While its baseline is lost, withdraw alarms that rest on it."""
    site_id, check = result.site_id, keep_check(tx, result, now)
    before = store.open_notices(tx, site_id)
    if not rules.needs_review(check, before):
        return result
    checks = store.latest_checks(tx, site_id, rules.REVIEWED_PASSAGES)
    after = [
        replace(each, cleared_at=now) if each.kind == "silent" and rules.is_heard(check) else each
        for each in rules.review(site_id, before, checks, now)
    ]
    _save(tx, before, after, now)
    if result.status == "defect" and not result.wheels and baseline_is_lost(checks):
        return replace(excuse_drift(result), site_drifted=True)
    return result


def keep_check(tx: Transaction, result: Result, now: datetime) -> PassageCheck:
    """Lock the site, and store what the passage showed of it."""
    check = _check_of(result, now)
    lock_site(tx, result.site_id)
    store.put_check(tx, result.site_id, check, now if rules.is_heard(check) else None)
    return check


def notice_silence(database: Database, now: datetime) -> None:
    """Open a notice on each site that has sent no train for too long."""
    with database.reading() as tx:
        site_ids = list(live_model_ids(tx))
    for site_id in site_ids:
        with database.writing() as tx:
            lock_site(tx, site_id)
            store.drop_old_checks(tx, site_id)
            if notice := _silence(tx, site_id, now):
                _save(tx, (), [notice], now)


def _silence(tx: Transaction, site_id: str, now: datetime) -> SiteNotice | None:
    version = version_in_force(tx, site_id)
    heard_at = store.last_heard_at(tx, site_id) or (version.approved_at if version else None)
    if heard_at is None or any(each.kind == "silent" for each in store.open_notices(tx, site_id)):
        return None
    chosen_hours = version.silent_after_hours if version else None
    if now - heard_at <= rules.longest_silence(store.passage_times(tx, site_id), chosen_hours):
        return None
    return rules.silence_notice(site_id, heard_at, now)


def _check_of(result: Result, now: datetime) -> PassageCheck:
    assert result.passage_id is not None
    verdict = result.whole_passage
    return PassageCheck(
        result.passage_id,
        result.model_id,
        min(result.started_at or now, now),
        result.status,
        result.health,
        damage_index=verdict.damage_index if verdict else None,
        abnormal=bool(verdict and verdict.abnormal),
        findings=len(result.wheels),
    )


def _save(
    tx: Transaction, before: Sequence[SiteNotice], after: Sequence[SiteNotice], now: datetime
) -> None:
    earlier = {each.id: each for each in before}
    changed = [each for each in after if each != earlier.get(each.id)]
    store.put_notices(tx, changed)
    events = []
    for notice in changed:
        if change := _change(earlier.get(notice.id), notice):
            event_id = content_id(notice.id, change, notice.kind, *notice.channels, now.isoformat())
            message, at_s = encode(notice), now.timestamp()
            events.append(
                Event(event_id, "notice", notice.id, message, notice.site_id, change, at_s)
            )
    tx.add_events(events)


def _change(before: SiteNotice | None, after: SiteNotice) -> str | None:
    """One more passage with the same fault is no news."""
    if before is None:
        return "opened"
    if after.cleared_at:
        return "cleared"
    return "changed" if (before.kind, before.channels) != (after.kind, after.channels) else None
