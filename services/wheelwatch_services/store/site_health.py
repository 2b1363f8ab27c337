"""What each site's latest passages showed of it, and its notices."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Text, bindparam, delete, func, select

from wheelwatch.records.health import PassageCheck, SiteNotice
from wheelwatch.wire.codec import decode, encode
from wheelwatch_services.store.site_tables import checks, notices
from wheelwatch_services.store.times import from_unix
from wheelwatch_services.store.transaction import INSERTS, Transaction

KEPT_CHECKS = 200

_site_id = bindparam("site_id", type_=Text)
_of_site = checks.c.site_id == _site_id
_NEWEST_FIRST = (checks.c.passed_at_s.desc(), checks.c.passage_id.desc())
_LATEST = select(checks.c.message).where(_of_site).order_by(*_NEWEST_FIRST)
_TIMES = select(checks.c.passed_at_s).where(_of_site).order_by(*_NEWEST_FIRST).limit(KEPT_CHECKS)
_HEARD = select(func.max(checks.c.heard_at_s)).where(_of_site)
_NOTICES = select(notices.c.message).where(notices.c.site_id == _site_id)
_OPEN = _NOTICES.where(notices.c.cleared_at_s.is_(None))
# Built once, because every passage runs it.
_PUT_CHECK = {
    dialect: (add := insert(checks)).on_conflict_do_update(
        index_elements=checks.primary_key,
        set_={name: add.excluded[name] for name in ("heard_at_s", "measured", "message")},
    )
    for dialect, insert in INSERTS.items()
}


def put_check(
    tx: Transaction, site_id: str, check: PassageCheck, heard_at: datetime | None
) -> None:
    """A passage counts once, as its latest model judged it."""
    row = {
        "site_id": site_id,
        "passage_id": check.passage_id,
        "passed_at_s": check.passed_at.timestamp(),
        "heard_at_s": heard_at and heard_at.timestamp(),
        "measured": check.status != "not_measured",
        "message": encode(check),
    }
    tx.connection.execute(_PUT_CHECK[tx.dialect], row)


def latest_checks(tx: Transaction, site_id: str, limit: int) -> list[PassageCheck]:
    """Return them newest first."""
    messages = tx.connection.scalars(_LATEST.limit(limit), {"site_id": site_id})
    return [decode(PassageCheck, message) for message in messages]


def passage_times(tx: Transaction, site_id: str) -> list[datetime]:
    return [from_unix(each) for each in tx.connection.scalars(_TIMES, {"site_id": site_id})]


def last_heard_at(tx: Transaction, site_id: str) -> datetime | None:
    heard_at_s = tx.connection.scalar(_HEARD, {"site_id": site_id})
    return None if heard_at_s is None else from_unix(heard_at_s)


def drop_old_checks(tx: Transaction, site_id: str) -> None:
    """Keep the latest, and the one that says when the site was last heard."""
    oldest_s = _TIMES.limit(1).offset(KEPT_CHECKS - 1).correlate(None).scalar_subquery()
    heard_s = _HEARD.correlate(None).scalar_subquery()
    older = checks.c.heard_at_s.is_(None) | (checks.c.heard_at_s < heard_s)
    old = delete(checks).where(_of_site, checks.c.passed_at_s < oldest_s, older)
    tx.connection.execute(old, {"site_id": site_id})


def open_notices(tx: Transaction, site_id: str) -> list[SiteNotice]:
    """Return them oldest first."""
    messages = tx.connection.scalars(_OPEN, {"site_id": site_id})
    found = [decode(SiteNotice, message) for message in messages]
    return sorted(found, key=lambda each: (each.opened_at, each.id))


def latest_notices(tx: Transaction, site_id: str, limit: int) -> list[SiteNotice]:
    query = _NOTICES.order_by(notices.c.opened_at_s.desc(), notices.c.id).limit(limit)
    return [decode(SiteNotice, each) for each in tx.connection.scalars(query, {"site_id": site_id})]


def put_notices(tx: Transaction, changed: Sequence[SiteNotice]) -> None:
    rows = [
        {
            "id": each.id,
            "site_id": each.site_id,
            "opened_at_s": each.opened_at.timestamp(),
            "cleared_at_s": each.cleared_at and each.cleared_at.timestamp(),
            "message": encode(each),
        }
        for each in changed
    ]
    tx.upsert(notices, rows)
