"""Simcenter Testlab's export, which spreads one table over several structs."""

from dataclasses import replace

from wheelwatch.files.formats.tree.nodes import Group
from wheelwatch.files.labels import ACCELERATION_M_S2, ANGULAR_RATE_RAD_S, SPEED_M_S, known_unit

_SI_UNITS = {"m/s2": ACCELERATION_M_S2, "m/s": SPEED_M_S, "rad/s": ANGULAR_RATE_RAD_S}


def rearranged(root: Group) -> Group:
    """Return the file with each such export as one group."""
    return replace(root, groups=[_as_table(group) for group in root.groups])


def _as_table(signal: Group) -> Group:
    x_values, y_values = _child(signal, "x_values"), _child(signal, "y_values")
    if not (_child(x_values, "quantity").facts and _child(y_values, "quantity").facts):
        return signal
    quantity = _child(y_values, "quantity")
    label = quantity.facts.get("label", ("",))[0]
    # The values are in SI units. The label is the unit to display, often g.
    unit = next((si for si, units in _SI_UNITS.items() if known_unit(label) in units), label)
    factor = _child(quantity, "unit_transformation").facts.get("factor", ("1",))
    if unit not in _SI_UNITS and factor not in (("1",), ("1.0",)):
        unit = f"{label} / {factor[0]}"
    facts = x_values.facts | {
        "x_unit": _child(x_values, "quantity").facts.get("label", ()),
        "unit": (unit,),
        "names": _child(signal, "function_record").facts.get("name", ()),
    }
    axes = [replace(each, name="x_values") for each in x_values.arrays]
    return Group(signal.name, facts, axes + y_values.arrays, left_out=y_values.left_out)


def _child(group: Group, name: str) -> Group:
    return next((each for each in group.groups if each.name == name), Group(name))
