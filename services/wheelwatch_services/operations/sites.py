"""What the console and the commands read of the sites."""

from collections.abc import Iterator, Sequence

from wheelwatch.records.health import (
    ErrorFigures,
    PassageCheck,
    SensorHealth,
    SiteNotice,
    SiteOverview,
    SiteReport,
)
from wheelwatch.records.site import Accelerometer, Site, WheelSensor
from wheelwatch.scoring.workshop import error_figures
from wheelwatch_services.operations.queries import measured_readings
from wheelwatch_services.operations.site_versions import live_model
from wheelwatch_services.store import site_health as store
from wheelwatch_services.store.database import Database
from wheelwatch_services.store.site_overviews import site_overviews
from wheelwatch_services.store.sites import versions_of
from wheelwatch_services.store.stores import Stores

_LISTED = 100


def list_sites(database: Database) -> list[SiteOverview]:
    with database.reading() as tx:
        return site_overviews(tx)


def site_report(stores: Stores, site_id: str, with_errors: bool = True) -> SiteReport:
    """Raises NotFoundError for a site that was never added or learned."""
    _, model = live_model(site_id, stores)
    with stores.database.reading() as tx:
        (overview,) = site_overviews(tx, site_id)
        recent = store.latest_checks(tx, site_id, store.KEPT_CHECKS)
        notices = store.latest_notices(tx, site_id, _LISTED)
        versions = versions_of(tx, site_id, _LISTED)
    return SiteReport(
        overview,
        tuple(_sensors(model.site, recent, overview.notices)),
        tuple(recent),
        tuple(notices),
        tuple(versions),
        site_errors(stores, site_id) if with_errors else ErrorFigures(),
    )


def site_errors(stores: Stores, site_id: str) -> ErrorFigures:
    onboard = live_model(site_id, stores)[1].onboard is not None
    return error_figures(measured_readings(stores.database, site_id, onboard=onboard))


def _sensors(
    site: Site, recent: Sequence[PassageCheck], notices: Sequence[SiteNotice]
) -> Iterator[SensorHealth]:
    seen = [each.health for each in recent if each.health]
    sensors: list[Accelerometer | WheelSensor] = [*site.accelerometers, *site.wheel_sensors]
    for sensor in sensors:
        name = sensor.channel
        own = [[fault for fault in each.faults if fault.channel == name] for each in seen]
        faults = [each[0] for each in own if each]
        noticed = any(name in each.channels for each in notices)
        rail = sensor.rail if isinstance(sensor, Accelerometer) else None
        yield SensorHealth(
            name,
            "accelerometer" if rail else "wheel_sensor",
            rail,
            sensor.position_m,
            checked=len(faults) + sum(name in each.sound_channels for each in seen),
            faulty=len(faults),
            fault=faults[0] if faults and noticed else None,
        )
