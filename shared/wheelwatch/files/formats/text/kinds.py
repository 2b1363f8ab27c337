"""What a cell, or a column of cells, holds."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from wheelwatch.files.cells import MISSING, parse_number
from wheelwatch.files.formats.text.stamps import is_stamp

Kind = Literal["number", "count", "stamp", "flag", "text"]
"""A column of counts is one of numbers whose sampled cells are all integers."""

FLAGS = {"true": "1", "false": "0"}

_INTEGER = re.compile(r"[+-]?\d{1,9}")


@lru_cache(maxsize=1024)
def kind_of(cell: str) -> Kind:
    if parse_number(cell) is not None:
        return "number"
    if is_stamp(cell):
        return "stamp"
    return "flag" if cell.lower() in FLAGS else "text"


def column_kind(cells: Sequence[str]) -> Kind:
    if all(map(_INTEGER.fullmatch, cells)):
        return "count"
    kinds = Counter(kind_of(cell) for cell in cells if cell not in MISSING)
    return kinds.most_common(1)[0][0] if kinds else "number"
