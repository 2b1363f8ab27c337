"""Rule books as data: their format, and the ones that ship."""

import functools
import operator
import re
from dataclasses import dataclass
from importlib.resources import files
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from wheelwatch.records.consist import VehicleClass
from wheelwatch.records.errors import InputError
from wheelwatch.records.ids import content_id
from wheelwatch.records.result import Level
from wheelwatch.records.spelling import as_keyword, as_list, parse_toml, with_plain_keys

DEFAULT_BOOK = "gcu"

_SHIPPED = files("wheelwatch.rules") / "shipped"
_SMALLEST_WHEEL_MM = 100
_REMEDIES = {"missing": "is missing; add it", "extra_forbidden": "is no key; check its spelling"}
_SIGNS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_BOUND = re.compile(r"([<>]=?) *([-+]?[0-9]{1,4}(?:\.[0-9]{1,3}|,[0-9]{1,2})?)")


@dataclass(frozen=True)
class Bound:
    sign: str
    value: float

    def holds(self, value: float) -> bool:
        return bool(_SIGNS[self.sign](value, self.value))

    def __str__(self) -> str:
        return f"{self.sign} {self.value:g}"


def _bounds(text: object, unit: str) -> tuple[Bound, ...]:
    plain = str(text).replace("\u2265", ">=").replace("\u2264", "<=").replace("\u2212", "-")
    parts = " ".join(plain.lower().replace("°", "").split()).split(" and ")
    found = [_BOUND.fullmatch(each.removesuffix(unit).strip()) for each in parts]
    bounds = tuple(Bound(each[1], float(each[2].replace(",", "."))) for each in found if each)
    if len(bounds) < len(found) or len(bounds) > 2:
        raise ValueError(f'{plain[:40]!r} is not like "> 60" or ">= 630 and < 840"')
    if len(bounds) == 2:
        middle = (bounds[0].value + bounds[1].value) / 2
        if not all(each.holds(middle) for each in bounds):
            raise ValueError(f"{plain!r} is not a range; give a lower and an upper bound")
    return bounds


def _limit(text: object) -> Bound:
    bound, *others = _bounds(text, "mm")
    if others or bound.sign[0] != ">" or not 1 <= bound.value <= 500:
        raise ValueError(f'{text!r} is not a limit of 1 to 500 mm, like "> 60" or ">= 60"')
    return bound


def _diameters(text: object) -> tuple[Bound, ...]:
    bounds = _bounds(text, "mm")
    # In metres, or as 1.000, it would let every wheel through, or none.
    if any(0 < each.value < _SMALLEST_WHEEL_MM for each in bounds):
        raise ValueError(f'{text!r} is not a wheel\'s diameter in mm, like "> 840" or "< 1000"')
    return bounds


_Keyword = BeforeValidator(as_keyword)
_Listed = BeforeValidator(as_list)
_Name = Annotated[str, Field(min_length=1, max_length=60)]
_Sentence = Annotated[str, Field(min_length=1, max_length=300)]


class _Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, table: object) -> object:
        return with_plain_keys(table)


class Rule(_Table):
    """Broken by `flats` flats on one wheel that each pass `length_mm`."""

    id: _Name
    length_mm: Annotated[Bound, PlainValidator(_limit)]
    flats: Annotated[int, Field(ge=1, le=20)] = 1
    adjoining: bool = False
    wheel_diameter_mm: Annotated[tuple[Bound, ...], PlainValidator(_diameters)] = ()
    temperature_c: Annotated[
        tuple[Bound, ...], PlainValidator(lambda text: _bounds(text, "c"))
    ] = ()
    vehicle_classes: Annotated[tuple[Annotated[VehicleClass, _Keyword], ...], _Listed] = ()
    level: Annotated[Level, _Keyword] = "stop"
    action: _Sentence | None = None
    max_speed_kmh: Annotated[float, Field(ge=0, le=500)] | None = None

    @property
    def stops_one_flat(self) -> bool:
        return self.level == "stop" and self.flats == 1


class Actions(_Table):
    """For each level, unless the rule that is broken has its own."""

    stop: _Sentence = "Stop the train and inspect the wheel before it runs on."
    repair: _Sentence = "Send the wheelset to a workshop at the next opportunity."
    watch: _Sentence = "Keep running, and check the wheel at its next passage."


class Contents(_Table):
    format_version: Annotated[int, Field(ge=1, le=1)]
    name: _Name
    version: _Name
    source: _Sentence
    rules: Annotated[tuple[Rule, ...], Field(max_length=50), _Listed]
    actions: Actions = Actions()

    @model_validator(mode="after")
    def _check_rules(self) -> Self:
        if len({rule.id for rule in self.rules}) < len(self.rules):
            raise ValueError("two rules have the same id; give each its own")
        if not any(rule.stops_one_flat for rule in self.rules):
            raise ValueError("no rule stops a train for one flat, however long; add one")
        return self


@dataclass(frozen=True, eq=False)
class RuleBook:
    id: str
    """A hash of the text."""
    text: str
    contents: Contents

    def __str__(self) -> str:
        return f"{self.contents.name} ({self.contents.version})"


@functools.lru_cache(maxsize=64)
def parse_book(text: str) -> RuleBook:
    """Raises InputError, which names each wrong key."""
    table = parse_toml(text, 'length_mm = "> 60"')
    try:
        return RuleBook(content_id(text), text, Contents.model_validate(table))
    except ValidationError as error:
        faults = [
            " ".join(str(key + 1 if isinstance(key, int) else key) for key in each["loc"])
            + f": {_REMEDIES.get(each['type'], each['msg'].removeprefix('Value error, '))}"
            for each in error.errors()[:5]
        ]
        raise InputError("; ".join(each.removeprefix(": ") for each in faults)) from None


def shipped_names() -> list[str]:
    return sorted(each.name.removesuffix(".toml") for each in _SHIPPED.iterdir())


@functools.cache
def shipped_book(name: str = DEFAULT_BOOK) -> RuleBook:
    if name not in shipped_names():
        raise InputError(
            f"no rule book is called {name[:60]!r}; name a TOML file, or one of "
            + ", ".join(shipped_names())
        )
    return parse_book((_SHIPPED / f"{name}.toml").read_text("utf-8"))
