"""How loggers and engineers label what they save beside the samples."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from wheelwatch.files.formats.tree.nodes import Facts, as_fact
from wheelwatch.files.labels import ACCELERATION_M_S2, known_unit, split_unit
from wheelwatch.files.properties import Property, is_interval_label, is_rate_label
from wheelwatch.records.spelling import fold

Role = Literal["rate", "interval", "unit", "abscissa", "name", "start", "gain"]

# Beside the labels of `properties`. In a line of prose, these would mean too many other things.
_ROLES: dict[Role, str] = {
    "rate": r"sr|srate|sfreq|fsamp(?:le|ling)?|samp(?:rate|freq)|(?:data|acq|acquisition)rate",
    "interval": r"(?:t|x|wf|time)?(?:interval|increment)|ts|timestep|sampletime|isi",
    "unit": r"(?:ch(?:an(?:nel)?)?|signal|column|data|y|eng(?:ineering)?|phys(?:ical)?|sensor|value"
    r"|acc(?:el(?:eration|erometer)?)?|vib(?:ration)?|meas(?:urement)?|amplitude)?"
    r"units?(?:string|label|description|name)?|eu",
    "gain": r"gains?|scal(?:e|es|ing)(?:factors?)?|sensitivity|cal(?:ibration)?(?:factor)?|lsb",
    "abscissa": r"(?:wf)?x(?:units?|unitstring|name|dimension)|(?:time|isi)units?|domain",
    "name": r"(?:(?:channel|chan|ch|signal|column|col|sensor|var|variable|long)s?)?"
    r"(?:names?|labels?)|channels|columns|headers?|colheaders|title|items|sensors|signals|vars"
    r"|variables|cols|fields",
    "start": r"start(?:ed)?(?:at|time|date|datetime|timestamp|value)?(?:utc)?|t0|tstart|timestamp",
}
_METADATA = re.compile(
    r".*(?:header|info|meta(?:data)?|config(?:uration)?|settings?|param(?:eter)?s|properties"
    r"|attr(?:ibute)?s|setup)|hdr|cfg|acq(?:uisition)?|daq|sampling"
)


@lru_cache(maxsize=4096)
def key_of(label: str) -> str:
    """Return a label in one spelling: `SampleRate` and `sample_rate` give `samplerate`."""
    return re.sub(r"[\W_]+", "", fold(label))


@lru_cache(maxsize=4096)
def role_of(label: str) -> Role | None:
    if is_rate_label(label):
        return "rate"
    if is_interval_label(label):
        return "interval"
    keys = (key_of(label), key_of(split_unit(label)[0]))
    roles = (role for key in keys for role, form in _ROLES.items() if re.fullmatch(form, key))
    return next(roles, None)


def is_metadata(group_name: str) -> bool:
    """Return whether a group, such as `header`, speaks of its parent's arrays."""
    return _METADATA.fullmatch(key_of(group_name)) is not None


def with_json_read(stated: Facts) -> Facts:
    """A value may be JSON, as a data frame's `attrs` are."""
    facts: Facts = {}

    def add(label: str, value: object, depth: int) -> None:
        if isinstance(value, dict) and depth < 3:
            is_top = not depth and role_of(label) is None
            for key, each in value.items():
                add(key if is_top else f"{label}_{key}", each, depth + 1)
        else:
            with suppress(ValueError):  # A ragged list.
                facts[label] = as_fact(value)

    for label, values in stated.items():
        facts[label] = values
        if len(values) == 1 and values[0].startswith(("{", "[", '"')):
            with suppress(ValueError, RecursionError):
                value = json.loads(values[0])
                del facts[label]
                add(label, value, 0)
    return facts


def facts_about(name: str, facts: Facts) -> Facts:
    """Return what `acc1_unit` and `unit_acc1` say of `acc1`, as `unit`."""
    found = {}
    for label, values in facts.items():
        if label.startswith(f"{name}_"):
            found[label[len(name) + 1 :]] = values
        elif label.endswith(f"_{name}"):
            found[label[: -len(name) - 1]] = values
    return found


@dataclass(frozen=True)
class Scope:
    """What is said of one of `count` columns: by its array first, and then by each group."""

    levels: Sequence[Facts]
    index: int = 0
    count: int = 1

    def stated(self, *roles: Role) -> list[Property]:
        """Return the labels and values of the nearest level that has any in these roles."""
        for facts in self.levels:
            found = [
                (label, value)
                for label, values in facts.items()
                if (role := role_of(label)) in roles and (value := self._pick(values, role))
            ]
            if found:
                return found
        return []

    def first(self, role: Role) -> str | None:
        return next((value for _, value in self.stated(role)), None)

    def nearest(self, levels: int) -> "Scope":
        return replace(self, levels=self.levels[:levels])

    def _pick(self, values: tuple[str, ...], role: Role | None) -> str | None:
        if len(values) == 1 and self.count > 1 and role in ("name", "unit"):
            listed = re.split(r"[,;\t|]", re.sub(r"""^\[(["'].*)\]$""", r"\1", values[0]))
            values = tuple(each.strip(" \"'") for each in listed)
        if len(values) == self.count:
            return values[self.index]
        if role == "unit" and len(set(values)) > 1:
            # The list does not fit the columns, but to pass over a `g` would scale them wrongly.
            units = sorted({known_unit(each) or "" for each in values} & ACCELERATION_M_S2.keys())
            return " or ".join(units)
        return values[0] if len(set(values)) == 1 and role != "name" else None
