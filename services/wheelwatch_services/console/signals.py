"""The signal under a wheel, as a picture of its own.

A page then never waits for the archive, so an alert can be acknowledged while that is down.
"""

import logging
from dataclasses import replace
from functools import lru_cache

from anyio import CapacityLimiter, to_thread

from wheelwatch.records.archived import ArchivedRecording
from wheelwatch.records.errors import InputError
from wheelwatch.records.findings import WheelFinding
from wheelwatch.records.result import Result
from wheelwatch.wayside.quality import check_recording
from wheelwatch_services.console.rendering import render
from wheelwatch_services.operations.errors import NotFoundError
from wheelwatch_services.report.flagged import flagged_wheels
from wheelwatch_services.report.trace import Trace, draw_trace
from wheelwatch_services.store.archive import archived_recording
from wheelwatch_services.store.errors import StoreError
from wheelwatch_services.store.stores import Stores

log = logging.getLogger(__name__)

# A trace takes under 2 kB, so all of a train's are drawn while its recording is at hand.
_CACHED_TRAINS = 32


class Signals:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._traces = lru_cache(_CACHED_TRAINS)(self._draw_traces)
        # One recording is in memory at a time, and those who wait for it hold no thread.
        self._one_at_a_time = CapacityLimiter(1)

    async def picture(self, result: Result, index: int) -> str:
        """Return the SVG of `result.wheels[index]`, or one that says why there is no signal."""
        if result.onboard:
            raise NotFoundError("An onboard unit's signals are not drawn.")
        if index >= len(result.wheels):
            raise NotFoundError("The train has no such finding.")
        return await to_thread.run_sync(self._picture, result, index, limiter=self._one_at_a_time)

    def _picture(self, result: Result, index: int) -> str:
        trace, absence = None, "No sensor recorded this wheel."
        try:
            trace = self._traces(archived_recording(result), result.model_id, result.wheels)[index]
        except (InputError, StoreError) as error:
            log.warning("cannot draw a signal: %s", error)
            gone = isinstance(error, InputError)
            absence = "The recording is missing or damaged." if gone else "The archive is down."
        (wheel,) = flagged_wheels(replace(result, wheels=(result.wheels[index],)))
        return render("signal.svg", trace=trace, wheel=wheel, absence=absence)

    def _draw_traces(
        self, archived: ArchivedRecording, model_id: str, wheels: tuple[WheelFinding, ...]
    ) -> list[Trace | None]:
        archive = self._stores.archive
        site = archive.model(model_id).site
        vibration = check_recording(site, archive.recording(archived)).vibration
        return [draw_trace(vibration, each) if vibration else None for each in wheels]
