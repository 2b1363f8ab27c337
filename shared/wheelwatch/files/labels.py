"""How people spell names and units."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from wheelwatch.records.site import Accelerometer
from wheelwatch.records.spelling import fold

_G_M_S2 = Accelerometer("", "left", 0.0, unit="g").m_s2_per_count

ACCELERATION_M_S2 = {"m/s2": 1.0, "cm/s2": 1e-2, "mm/s2": 1e-3, "g": _G_M_S2, "mg": _G_M_S2 / 1e3}
TIME_S = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
FREQUENCY_HZ = {"hz": 1.0, "khz": 1e3}
LENGTH_M = {"mm": 1e-3, "cm": 1e-2, "m": 1.0, "in": 0.0254}
SPEED_M_S = {"m/s": 1.0, "km/h": 1 / 3.6, "mph": 0.44704}
ANGULAR_RATE_RAD_S = {"rad/s": 1.0, "deg/s": math.pi / 180}
ELECTRICAL = {"v", "mv", "ma"}
UNSCALED = {"counts", "-"}
_OTHER = {"mm/s", "n", "kn", "pa", "°c", "degc", "%", "um", "um/m", "strain", "db"}
_UNITS = {*ACCELERATION_M_S2, *TIME_S, *FREQUENCY_HZ, *LENGTH_M, *SPEED_M_S, *ANGULAR_RATE_RAD_S}
_UNITS |= {*ELECTRICAL, *UNSCALED, *_OTHER}

# U+FFFD is what remains of a superscript two that a binary file did not store as UTF-8.
_SPELLINGS = {
    r"([cm]?m)(?:/s(?:ec)?(?:2|/s|\ufffd)|s-2|ps2)|(m)s2": r"\1\2/s2",
    r"g'?s|gn": "g",
    r"sec(?:ond)?s?": "s",
    r"msecs?|millis(?:econds?)?": "ms",
    r"usecs?|micros(?:econds?)?|\ufffds": "us",
    r"nsecs?|nanoseconds?": "ns",
    r"s/s|sps|samples/s(?:ec(?:ond)?)?|hertz": "hz",
    r"ks/s|ksps": "khz",
    r"kmh|kmph|kph|km/hr": "km/h",
    r"(?:°|\ufffd|deg(?:rees?)?)/s(?:ec)?|dps": "deg/s",
    r"rad(?:ians?)?/s(?:ec)?": "rad/s",
    r"millimet(?:er|re)s?": "mm",
    r"inch(?:es)?": "in",
    r"volts?": "v",
    r"count|cnt|raw|lsb|adc|digits?|bits?": "counts",
    r"bool(?:ean)?|none|digital|ttl": "-",
}
_BRACKETED = re.compile(r"(.*?)\s*(?:\[([^\[\]]*)\]|\(([^()]*)\))")
_LONGEST_LABEL = 200


@lru_cache(maxsize=1024)
def known_unit(text: str) -> str | None:
    """Return the standard spelling of a unit, or None if `text` is not a known one."""
    plain = re.sub(r"[\s^*·.\[\]()]", "", fold(text)).replace("_", "/")
    plain = plain.replace("\u03bc", "u").replace("\u2212", "-")
    if plain in _UNITS:
        return plain
    for pattern, standard in _SPELLINGS.items():
        if match := re.fullmatch(pattern, plain):
            return match.expand(standard)
    return None


def same_unit(first: str, second: str) -> bool:
    return (known_unit(first) or fold(first)) == (known_unit(second) or fold(second))


def split_brackets(label: str) -> tuple[str, str | None]:
    """Split `acc1 [g]` or `acc1 (g)` into name and unit. `acc[0]` and `acc (left)` are names."""
    label = label.strip()
    if len(label) <= _LONGEST_LABEL and (match := _BRACKETED.fullmatch(label)):
        name, square, round_ = match.groups()
        if name and square is not None and not square.isdigit():
            return name, square.strip() or None
        if name and round_ and known_unit(round_):
            return name, round_.strip()
    return label, None


def split_unit(label: str) -> tuple[str, str | None]:
    """Split as `split_brackets` does, and also `time_ms`, `time in ms` and `t/s`."""
    name, unit = split_brackets(label)
    if unit is None:
        for gap in re.finditer(r"\s+in\s+|[\s_/-]+", name[:_LONGEST_LABEL]):
            if gap.start() and known_unit(name[gap.end() :]):
                return name[: gap.start()], name[gap.end() :]
    return name, unit


def quote(text: str) -> str:
    """Return a user's text for a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quote_all(names: Iterable[str]) -> str:
    """Return a list of a user's names for a message."""
    quoted = [quote(name) for name in names]
    return ", ".join(quoted if len(quoted) <= 40 else [*quoted[:40], "..."]) or "none"
