"""The console's templates. They extend the report's, so they escape text and draw as it does."""

import re
from datetime import UTC, datetime
from functools import cache, partial
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader

from wheelwatch.records.ids import content_id
from wheelwatch.records.user_text import LONGEST_NOTE
from wheelwatch.rules.alerts import alert_of
from wheelwatch_services.console.parameters import MOST_AT_ONCE
from wheelwatch_services.report import rendering as report
from wheelwatch_services.report.flagged import FlaggedWheel, flagged_wheels, rating_of
from wheelwatch_services.report.wording import counted

PAGE = 20
"""Rows in a page's list."""
ASSETS = {"console.css": "text/css", "console.js": "text/javascript", "icon.svg": "image/svg+xml"}


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)


def page(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    shared = {
        "request": request,
        "user": request.state.user,
        "settings": request.app.state.settings,
        "assets_version": _assets_version(),
        "waiting": None,
    }
    return HTMLResponse(render(template, **shared | values), status)


def painted(number: str) -> str:
    """Group a European vehicle number as on the vehicle. A spreadsheet then leaves it whole."""
    return re.sub(r"^(\d{2})(\d{2})(\d{4})(\d{3})(\d)$", r"\1 \2 \3 \4-\5", number)


@cache
def asset(name: str) -> str:
    return render(name)


@cache
def _assets_version() -> str:
    return content_id(*map(asset, ASSETS))[:8]


@cache
def _environment() -> Environment:
    loaders = [PackageLoader(f"wheelwatch_services.{name}") for name in ("console", "report")]
    environment = report.environment().overlay(loader=ChoiceLoader(loaders))
    environment.filters = environment.filters | {
        "utc": _utc,
        "ago": _ago,
        "counted": counted,
        "painted": painted,
        "segment": partial(quote, safe=""),
        "rating": rating_of,
        "flagged": flagged_wheels,
        "defect": lambda finding: FlaggedWheel(finding, None).defect,
    }
    environment.globals = environment.globals | {
        "PAGE": PAGE,
        "MOST_AT_ONCE": MOST_AT_ONCE,
        "LONGEST_NOTE": LONGEST_NOTE,
        "alert_of": alert_of,
    }
    return environment


def _utc(time: datetime, form: str = "%Y-%m-%d %H:%M UTC") -> str:
    return time.astimezone(UTC).strftime(form)


def _ago(time: datetime) -> str:
    minutes = (datetime.now(UTC) - time).total_seconds() // 60
    if minutes < 1:
        return "just now"
    if minutes < 120:
        return f"{minutes:.0f} min ago"
    return f"{minutes // 60:.0f} h ago" if minutes < 48 * 60 else f"{minutes // 1440:.0f} days ago"
