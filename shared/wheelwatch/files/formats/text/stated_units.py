"""Units that a text file states apart from its headings, as in `# unit: g`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wheelwatch.files.contents import Channel
from wheelwatch.files.labels import ACCELERATION_M_S2, TIME_S, known_unit, quote_all, split_unit
from wheelwatch.records.errors import InputError

_SUBJECT = r"acc(?:el(?:eration|erometer)?)?s?|vibrations?|amplitudes?|values?|data|signals?"
_STATEMENT = re.compile(
    # After another word, as in "range unit", it is the unit of something else.
    rf"(?:(?<![\w ]) *|\b(?:{_SUBJECT}|y|vertical|channel|sensor|engineering)[ _]?)"
    r"(?:units?|einheit(?:en)?)\b(?P<listed>.*)"
    rf"|\b(?:{_SUBJECT}|channels)(?: are| is)?(?: in | ?[\[(])(?P<one>[^\s,;\])]+)[\])]?"
    r"(?=[\s,;]*$|[,;] *[^\W\d])",
    re.IGNORECASE,
)


def find_units(line: str) -> Iterator[str]:
    for match in _STATEMENT.finditer(line[:4096]):
        words = re.split(r"""[\s:=,;|"']+""", match["listed"] or match["one"] or "")
        for word in words:
            if known_unit(word) not in (None, "in", *TIME_S):
                yield word.strip("[]().")
            # The line goes on to another setting, as in `unit: m/s2, range: 500 g`.
            elif word and not known_unit(word):
                break


def with_units(channels: Sequence[Channel], units: Sequence[str]) -> tuple[Channel, ...]:
    """Give the units to the channels that have none: one each, or else one of acceleration."""
    has_own = [bool(each.unit or split_unit(each.name)[1]) for each in channels]
    if len(units) != len(channels):
        standards = {known_unit(unit): unit for unit in units}
        units = [unit for key, unit in standards.items() if key in ACCELERATION_M_S2]
        if not units or all(has_own):
            return tuple(channels)
        if len(units) > 1:
            raise InputError(
                f"states the units {quote_all(units)}, but not for which columns; "
                "put each in its heading, as acc1 [g]"
            )
        units = [units[0]] * len(channels)
    return tuple(
        channel if own else replace(channel, unit=unit)
        for channel, own, unit in zip(channels, has_own, units, strict=True)
    )
