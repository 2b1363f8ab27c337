"""MATLAB version 7.3: HDF5 in which arrays are transposed, and cells hold references."""

import math

import h5py

from wheelwatch.files.formats.hdf5 import Walk, members, why_unreadable
from wheelwatch.files.formats.matlab.values import OBJECT, SPARSE, TOO_MANY, add_cell, element_name
from wheelwatch.files.formats.tree.nodes import DEEPEST, MOST_COLUMNS, Group, as_fact

_LONGEST_TEXT = 1 << 16


class MatlabWalk(Walk):
    def add_group(self, parent: Group, name: str, node: h5py.Group, depth: int) -> None:
        if name.startswith("#"):
            return
        if "MATLAB_sparse" in node.attrs or "MATLAB_object_decode" in node.attrs:
            parent.left_out[name] = SPARSE if "MATLAB_sparse" in node.attrs else OBJECT
            return
        # In an array of structs, each field is a list of references without a class of its own.
        fields = {
            label: field
            for label, field in members(node).items()
            if isinstance(field, h5py.Dataset) and "MATLAB_class" not in field.attrs
            if not why_unreadable(field) and h5py.check_ref_dtype(field.dtype)
        }
        count = max((field.size for field in fields.values()), default=0)
        if not fields:
            super().add_group(parent, name, node, depth)
        elif count > MOST_COLUMNS:
            parent.left_out[name] = TOO_MANY
        else:
            elements = [Group(element_name(name, index, count)) for index in range(count)]
            for label, field in fields.items():
                for element, reference in zip(elements, field[()].ravel(), strict=True):
                    self.add(element, label, node[reference], depth + 1)
            parent.groups += elements

    def add_dataset(self, parent: Group, name: str, node: h5py.Dataset, depth: int) -> None:
        kind, size = as_fact(node.attrs.get("MATLAB_class", ""))[0], math.prod(node.shape)
        if node.attrs.get("MATLAB_empty"):
            parent.facts[name] = ("",)
        elif "MATLAB_object_decode" in node.attrs or depth > DEEPEST:
            parent.left_out[name] = OBJECT
        elif kind == "char":
            rows = node[()].reshape(len(node), -1).T if size <= _LONGEST_TEXT else []
            texts = (row.astype("<u2").tobytes().decode("utf-16-le", "replace") for row in rows)
            parent.facts[name] = as_fact(list(texts))
        elif not h5py.check_ref_dtype(node.dtype):
            super().add_dataset(parent, name, node, depth)
        elif size > MOST_COLUMNS:
            parent.left_out[name] = TOO_MANY
        else:
            cell, file = Group(name), node.file
            for index, reference in enumerate(node[()].ravel()):
                self.add(cell, str(index + 1), file[reference], depth + 1)
            add_cell(parent, cell)
