"""What is too slow to read for each request of each open page."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from wheelwatch.records.health import ErrorFigures, SiteOverview
from wheelwatch_services.operations.sites import list_sites, site_errors
from wheelwatch_services.store.stores import Stores

log = logging.getLogger(__name__)

_OVERVIEWS_LAST_S = 10
_ERRORS_LAST_S = 300


class SlowReads:
    """Threads that race here only repeat a read."""

    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._overviews: list[SiteOverview] = []
        self._overviews_due_s = 0.0
        self._errors: dict[str, tuple[ErrorFigures, datetime]] = {}
        self._errors_due_s: dict[str, float] = {}
        self._worker = ThreadPoolExecutor(1)

    def overviews(self) -> list[SiteOverview]:
        if time.monotonic() >= self._overviews_due_s:
            self._overviews = list_sites(self._stores.database)
            self._overviews_due_s = time.monotonic() + _OVERVIEWS_LAST_S
        return self._overviews

    def errors(self, site_id: str) -> tuple[ErrorFigures, datetime] | None:
        """Return the latest figures with their time, and renew old ones in the background."""
        if time.monotonic() >= self._errors_due_s.get(site_id, 0):
            self._errors_due_s[site_id] = time.monotonic() + _ERRORS_LAST_S
            self._worker.submit(self._renew_errors, site_id)
        return self._errors.get(site_id)

    def _renew_errors(self, site_id: str) -> None:
        try:
            self._errors[site_id] = site_errors(self._stores, site_id), datetime.now(UTC)
        except Exception:
            log.exception("cannot work out a site's errors", extra={"site_id": site_id})
