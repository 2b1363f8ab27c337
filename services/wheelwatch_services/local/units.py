"""An onboard unit's model: the unit, with each sensor's trained model in the archive."""

from dataclasses import replace
from pathlib import Path

from wheelwatch.files.model_file import read_model
from wheelwatch.onboard.methods import method_named
from wheelwatch.records.errors import InputError
from wheelwatch.records.model import SiteModel
from wheelwatch.records.onboard import OnboardSensor, OnboardUnit
from wheelwatch.records.site import Site, SiteState
from wheelwatch_services.store.stores import Stores


def unit_model(unit: OnboardUnit, state: SiteState, stores: Stores) -> tuple[SiteModel, str | None]:
    """Return the model, and what the user should know about it.

    Shipped models are archived too, so that a decision can be replayed after an upgrade.
    """
    sensors = []
    for number, sensor in enumerate(unit.sensors, 1):
        try:
            trained = _checked_model(sensor, unit).read_bytes()
        except InputError as error:
            raise InputError(f"unit {unit.id!r}, sensor {number}: {error}") from error
        sha256 = stores.archive.put_trained(trained)
        sensors.append(replace(sensor, model=sha256, simulated_model=not sensor.model))
    site = Site(unit.id, (), silent_after_hours=unit.silent_after_hours)
    model = SiteModel(site, "", state=state, onboard=replace(unit, sensors=tuple(sensors)))
    shipped = ", ".join(dict.fromkeys(each.method for each in unit.sensors if not each.model))
    notice = (
        f"Using the shipped model for {shipped}, which knows only simulated wheels. "
        "`wheelwatch onboard --help` lists the commands that train your own."
    )
    return model, notice if shipped else None


def _checked_model(sensor: OnboardSensor, unit: OnboardUnit) -> Path:
    method = method_named(sensor.method)
    path = Path(sensor.model) if sensor.model else method.shipped_model
    channels, gyroscopes = method.channel_counts(read_model(method.model_type, path))
    if (len(sensor.channels), len(sensor.gyroscopes)) != (channels, gyroscopes):
        raise InputError(
            f"its {sensor.method} model takes {channels} in `channels` and {gyroscopes} in "
            "`gyroscopes`; list as many, in the order of its training"
        )
    if method.needs_speed and unit.speed is None:
        raise InputError(f"{sensor.method} needs the speed; add speed_channel and speed_unit")
    return path
