"""How every site is doing, in two queries however many there are."""

from collections import defaultdict

from sqlalchemy import func, select, true

from wheelwatch.records.health import Health, SiteNotice, SiteOverview
from wheelwatch.rules.notices import FAULTS_TO_OPEN
from wheelwatch.wire.codec import decode
from wheelwatch_services.store.site_tables import checks, notices, versions
from wheelwatch_services.store.tables import sites
from wheelwatch_services.store.times import from_unix
from wheelwatch_services.store.transaction import Transaction

_own_checks = checks.c.site_id == sites.c.id
_latest_measured = (
    select(checks.c.measured)
    .where(_own_checks)
    .order_by(checks.c.passed_at_s.desc(), checks.c.passage_id.desc())
    .limit(FAULTS_TO_OPEN)
)
_approved = versions.alias()
_number_in_force = select(func.max(_approved.c.number)).where(
    _approved.c.site_id == sites.c.id, _approved.c.approved_at_s.is_not(None)
)
_SITES = select(
    sites.c.id,
    sites.c.live_model_id,
    versions.c.state,
    versions.c.number,
    select(func.max(checks.c.passed_at_s)).where(_own_checks).scalar_subquery(),
    true().in_(_latest_measured),
).outerjoin_from(
    sites,
    versions,
    (versions.c.site_id == sites.c.id)
    & (versions.c.number == _number_in_force.correlate(sites).scalar_subquery())
    & (versions.c.model_id == sites.c.live_model_id),
)
# By way of the sites, so that the index leaves out the notices that have cleared.
_OPEN_NOTICES = select(notices.c.message).where(
    notices.c.site_id.in_(select(sites.c.id)), notices.c.cleared_at_s.is_(None)
)


def site_overviews(tx: Transaction, only_id: str | None = None) -> list[SiteOverview]:
    """Return them in order of site."""
    of_sites, of_notices = _SITES, _OPEN_NOTICES
    if only_id is not None:
        of_sites = of_sites.where(sites.c.id == only_id)
        of_notices = of_notices.where(notices.c.site_id == only_id)
    found = (decode(SiteNotice, each) for each in tx.connection.scalars(of_notices))
    open_at = defaultdict(list)
    for notice in sorted(found, key=lambda each: (each.opened_at, each.id)):
        open_at[notice.site_id].append(notice)
    overviews = [
        SiteOverview(
            site_id,
            state or "live",
            model_id,
            version,
            None if last_s is None else from_unix(last_s),
            tuple(open_at[site_id]),
            _health(open_at[site_id], measured),
        )
        for site_id, model_id, state, version, last_s, measured in tx.connection.execute(of_sites)
    ]
    return sorted(overviews, key=lambda each: each.id)


def _health(open_notices: list[SiteNotice], lately_measured: bool) -> Health:
    if open_notices:
        return "silent" if any(each.kind == "silent" for each in open_notices) else "attention"
    return "ok" if lately_measured else "unknown"
