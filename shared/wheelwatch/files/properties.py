"""The sample rate and start time that a file states beside its samples."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

from wheelwatch.files.cells import parse_number
from wheelwatch.files.labels import FREQUENCY_HZ, TIME_S, known_unit, quote, split_unit
from wheelwatch.records.errors import InputError
from wheelwatch.records.spelling import as_key

Property = tuple[str, str]
"""A label and its value, as written."""

_RATE_LABEL = r"(?:sampl(?:e|ing)|scan)[ _-]?(?:rate|freq(?:uency)?)|sampled[ _]at|fs|rate"
_INTERVAL_LABEL = r"sampl(?:e|ing)[ _-]?(?:interval|period)|delta[ _]?[tx]|dt"
_START_LABEL = r"started(?:[ _]at)?|start(?:[ _]?time)?|t0"
_NUMBER_IN_PROSE = re.compile(
    # After another word, as in "baud rate", a bare "rate" is some other rate.
    rf"(?!(?<=\w )rate)\b(?P<label>(?:{_RATE_LABEL}|{_INTERVAL_LABEL})"
    r"(?:_[a-z]+| in [a-z]+| ?[\[(][^\])]{1,12}[\])])?)(?P<gap>[\s:=,;|\"]+)"
    r"(?P<number>-?\d+(?:[ ']\d{3}\b)*(?:[.,]\d+)*(?:e[-+]?\d+)?)[\s,;|\"]*(?P<unit>[^\s,;|\"]*)",
    re.IGNORECASE,
)
_START_IN_PROSE = re.compile(
    rf"\b(?P<label>{_START_LABEL})[\s:=,;|\"]+(?P<instant>\d[\w:./+ -]*)", re.IGNORECASE
)
_INSTANT = re.compile(
    r"(?P<date>.{8,20}?)[T _]+(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" ?(?P<half>[AP]M)? ?(?:Z|UTC|GMT)?(?P<zone>[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
_DATE_FORMS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y%m%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%d %B %Y",
    "%d %b, %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%Y.%m.%d",
)

# Wider than a logger's clock error, and narrower than the step between two usual rates.
_RATE_TOLERANCE = 1e-3
_USUAL_RATES_HZ = {11_025, 22_050, 44_100} | {
    odd * 2**twos * 10**tens for odd in (1, 3) for twos in range(18) for tens in range(5)
}


def same_rate(first_hz: float, second_hz: float) -> bool:
    return math.isclose(first_hz, second_hz, rel_tol=_RATE_TOLERANCE)


def is_rate_label(label: str) -> bool:
    return re.fullmatch(_RATE_LABEL, as_key(split_unit(label)[0])) is not None


def is_interval_label(label: str) -> bool:
    return re.fullmatch(_INTERVAL_LABEL, as_key(split_unit(label)[0])) is not None


def find_properties(line: str) -> list[Property]:
    """Return what a line above a table states, such as `# Sample rate: 10 kHz`."""
    found = [(match["label"], match["instant"]) for match in _START_IN_PROSE.finditer(line)]
    for match in _NUMBER_IN_PROSE.finditer(line):
        number = match["number"].split(",")[0] if "," in match["gap"] else match["number"]
        unit = match["unit"] if known_unit(match["unit"]) in {*FREQUENCY_HZ, *TIME_S} else ""
        found.append((match["label"], f"{number} {unit}".strip()))
    return found


def stated_rate_hz(properties: Iterable[Property]) -> float | None:
    """Return the rate that the properties state, as a rate or an interval. They must agree."""
    rates_hz, intervals = [], []
    for label, text in properties:
        unit = split_unit(label)[1]
        if is_rate_label(label):
            rates_hz.append(_quantity(label, text, unit, FREQUENCY_HZ))
        elif is_interval_label(label):
            intervals.append((_quantity(label, text, unit, TIME_S), text))
    # An interval is often rounded, so beside a rate it counts only if rounding cannot explain it.
    # One of a second or more is the time between two recordings.
    rates_hz += [
        _rate_of_interval(interval_s, text)
        for interval_s, text in intervals
        if not rates_hz
        or (interval_s < 1 and abs(1 / (rates_hz[0] * interval_s) - 1) > 0.9 / _digits(text)[0])
    ]
    for other_hz in rates_hz[1:]:
        if not same_rate(rates_hz[0], other_hz):
            raise InputError(
                f"states both {rates_hz[0]:g} Hz and {other_hz:g} Hz as its sample rate; keep one"
            )
    return rates_hz[0] if rates_hz else None


def _rate_of_interval(interval_s: float, text: str) -> float:
    """Return the logger's rate that rounds to an interval, as 25,600 Hz does to 0.000039 s."""
    rate_hz = float(f"{1 / interval_s:.12g}")
    digits, decimals = _digits(text)
    # An interval that someone typed, such as 0.0003, is meant as it stands.
    if rate_hz.is_integer() or (digits < 1000 and decimals < 6):
        return rate_hz
    fitting = [each for each in _USUAL_RATES_HZ if abs(each * interval_s - 1) <= 0.51 / digits]
    return float(fitting[0]) if len(fitting) == 1 else rate_hz


def _digits(text: str) -> tuple[int, int]:
    """Return 39 and 6 for 0.000039: a number in units of its last digit, and its decimals."""
    written = re.search(r"(?=[.,]?\d)(\d{0,20})[.,]?(\d{0,20})", text)
    return (int(written[1] + written[2]) or 1, len(written[2])) if written else (1, 0)


def _quantity(label: str, text: str, unit: str | None, units: dict[str, float]) -> float:
    digits = re.match(r"(?:[-+\d.,'\s]|(?<=\d)[eE](?=[-+\d]))*", text)
    written = digits[0] if digits else ""
    unit = text[len(written) :].strip() or unit
    number = parse_number(written.strip())
    factor = units.get(known_unit(unit) or "") if unit else 1.0
    if number is None or factor is None or not 1e-12 < number * factor < 1e12:
        raise InputError(
            f"{quote(label)} is {quote(text)}; give a positive number, in {' or '.join(units)}"
        )
    # Nobody states a rate as 10.000 Hz and means ten.
    if units is FREQUENCY_HZ and factor == 1 and re.fullmatch(r"[1-9]\d?[.,]\d{3}\s*", written):
        return float(round(number * 1000))
    return number * factor


def stated_start(properties: Iterable[Property]) -> datetime | None:
    """Return the start time that the properties state."""
    for label, text in properties:
        if re.fullmatch(_START_LABEL, as_key(label)):
            if start := parse_instant(text):
                return start
            # The other labels are also used for an offset in seconds, or a time without a date.
            if as_key(label) == "started_at":
                raise InputError(f"started_at is {quote(text)}; write it as 2025-03-01T12:00:00Z")
    return None


def parse_instant(text: str) -> datetime | None:
    """Return a date and time in UTC, or None, as for 01/02/2025, which is either of two days."""
    match = _INSTANT.fullmatch(text.strip())
    if not match:
        return None
    if not (day := _parse_date(match["date"])):
        return None
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].upper() == "PM" else 0)
    try:
        instant = datetime.fromisoformat(f"{day}T{hour:02}{match['rest']}{match['zone'] or 'Z'}")
        return instant.astimezone(UTC)
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=64)
def _parse_date(text: str) -> date | None:
    days = set()
    for form in _DATE_FORMS:
        with suppress(ValueError):
            days.add(datetime.strptime(text, form).date())
    return days.pop() if len(days) == 1 else None
