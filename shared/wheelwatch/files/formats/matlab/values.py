"""What both versions of the format make of cells and objects."""

from dataclasses import replace

from wheelwatch.files.formats.tree.nodes import MOST_COLUMNS, Group, Vector

OBJECT = (
    "it is a MATLAB object, such as a table or a string; save plain arrays and char, "
    "as table2struct(T, 'ToScalar', true) gives"
)
SPARSE = "it is sparse; save it with full()"
TOO_MANY = f"it has over {MOST_COLUMNS} elements; save one vector for each channel"


def add_cell(parent: Group, cell: Group) -> None:
    """Add a cell array, given as a group of its elements. Its texts name its vectors."""
    texts = tuple(text for values in cell.facts.values() for text in values)
    if not cell.arrays and not cell.groups:
        parent.facts[cell.name] = texts
        return
    arrays = [replace(each, name="") if isinstance(each, Vector) else each for each in cell.arrays]
    parent.groups.append(replace(cell, facts={"names": texts}, arrays=arrays))


def element_name(name: str, index: int, count: int) -> str:
    """Return `run(2)` for the second struct of `run`, as MATLAB does."""
    return name if count == 1 else f"{name}({index + 1})"
