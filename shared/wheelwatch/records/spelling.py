"""Names, keys and TOML as people type them."""

import re
import tomllib
import unicodedata
from typing import Any

from wheelwatch.records.errors import InputError

_LARGEST_TOML_CHARACTERS = 100_000


def fold(name: str) -> str:
    """Return the form in which names are compared: without case or surrounding space."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def as_key(name: str) -> str:
    """Return a keyword in one spelling: `Sample rate` and `sample-rate` give `sample_rate`."""
    return re.sub(r"[\s_-]+", "_", fold(name))


def parse_toml(text: str, example: str) -> dict[str, Any]:
    """Raises `InputError`, which shows `example` of how to write values."""
    if len(text) > _LARGEST_TOML_CHARACTERS:
        raise InputError(
            f"is over the limit of {_LARGEST_TOML_CHARACTERS:,} characters; "
            "check that it is the right file"
        )
    try:
        return tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"is not valid TOML: {error}; write text in straight quotes and numbers with a "
            f"decimal point, as in {example}"
        ) from error


def as_keyword(value: Any) -> Any:
    """Respell a text, and leave any other value for its validator to refuse."""
    return as_key(value) if isinstance(value, str) else value


def as_list(value: Any) -> Any:
    """Take one text, or a table in single brackets, as a list of one."""
    return [value] if isinstance(value, str | dict) else value


def with_plain_keys(table: Any) -> Any:
    """Respell a table's keys. Raises `ValueError`, as a validator does."""
    if not isinstance(table, dict):
        return table
    respelled = {}
    for key, value in table.items():
        if as_key(key) in respelled:
            raise ValueError(f"the key {key[:60]!r} is given twice, in two spellings; keep one")
        respelled[as_key(key)] = value
    return respelled
