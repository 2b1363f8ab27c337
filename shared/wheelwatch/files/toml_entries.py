"""What site and unit files share: TOML as people type it, and errors that name the remedy."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from wheelwatch.files.access import read_document
from wheelwatch.files.cells import parse_number
from wheelwatch.files.labels import known_unit, quote, quote_all
from wheelwatch.records.errors import InputError
from wheelwatch.records.spelling import as_key, as_keyword, as_list, parse_toml, with_plain_keys

Valid = TypeVar("Valid", bound=BaseModel)

_ID = re.compile(r"\w[\w .,+()'&-]{0,63}")
_PROBLEMS_SHOWN = 5


def read_table(path: Path) -> dict[str, Any]:
    return parse_toml(read_document(path), 'rail = "left" and position_m = 0.6')


def validated(entry_type: type[Valid], table: dict[str, Any]) -> Valid:
    try:
        return entry_type.model_validate(table)
    except ValidationError as error:
        problems = error.errors()[:_PROBLEMS_SHOWN]
        raise InputError("; ".join(_explain(dict(each)) for each in problems)) from error


def _text(value: Any) -> Any:
    return str(value).strip() if type(value) in (str, int) else value


def _unit(value: Any) -> Any:
    return known_unit(value) or value if isinstance(value, str) else value


def _number(value: Any) -> Any:
    number = parse_number(value.strip()) if isinstance(value, str) else None
    return value if number is None else number


def _safe_id(value: str) -> str:
    """The id becomes part of paths, so it must name one folder on every system."""
    value = unicodedata.normalize("NFC", value)
    if not _ID.fullmatch(value) or ".." in value or value.endswith("."):
        raise ValueError(
            "use up to 64 letters, digits, spaces and _ - . , + ( ) ' &, starting with a letter "
            "or digit, with no dot at the end or beside another"
        )
    return value


def _not_zero(value: float) -> float:
    if value == 0:
        raise ValueError("give the value of one count, or leave it out for 1")
    return value


Keyword = BeforeValidator(as_keyword)
UnitName = BeforeValidator(_unit)
Listed = BeforeValidator(as_list)
Text = Annotated[str, Field(min_length=1), BeforeValidator(_text)]
Id = Annotated[str, BeforeValidator(_text), AfterValidator(_safe_id)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False), BeforeValidator(_number)]
Scale = Annotated[Number, AfterValidator(_not_zero)]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _respell_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        # Not left to pydantic, whose message does not list the keys that are allowed.
        if unknown := [key for key in table if as_key(key) not in cls.model_fields]:
            raise ValueError(f"unknown key {quote_all(unknown)}; use {', '.join(cls.model_fields)}")
        return with_plain_keys(table)


def _explain(problem: dict[str, Any]) -> str:
    """Return one of pydantic's findings as place, value and remedy."""
    place = ", ".join(f"entry {at + 1}" if isinstance(at, int) else at for at in problem["loc"])
    if problem["type"] == "missing":
        return f"{place} is missing; add it"
    remedy = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if isinstance(problem["input"], dict | list):
        return f"{place}: {remedy}" if place else str(remedy)
    return f"{place} is {quote(str(problem['input']))}; {remedy}"
