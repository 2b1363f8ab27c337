"""Workshop measurements, matched to the recordings that they name."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath, PureWindowsPath

from wheelwatch.files.unpacking import GZIP_ENDING
from wheelwatch.records.errors import InputError
from wheelwatch.records.findings import KnownDefect


def match_recordings(
    defects_by_name: Mapping[str, Sequence[KnownDefect]],
    paths: Sequence[Path],
    skip_absent: bool = False,
) -> dict[Path, list[KnownDefect]]:
    """Give each name's defects to the one path that it means, or raise InputError.

    A name may differ in case, lack or change the extension, and start with other folders.
    """
    by_stem: dict[str, list[Path]] = {}
    for path in paths:
        by_stem.setdefault(_stem(path), []).append(path)
    matched: dict[Path, list[KnownDefect]] = {}
    for name, defects in defects_by_name.items():
        if meant := _match(name, by_stem):
            matched.setdefault(meant, []).extend(defects)
        elif not skip_absent:
            raise InputError(
                f"the measurements name {name!r}, which is not among the recordings; "
                "add it to the command, or correct the name"
            )
    return matched


def _match(name: str, by_stem: Mapping[str, list[Path]]) -> Path | None:
    wanted = PureWindowsPath(name.strip())  # This class takes either kind of slash.
    paths = [*by_stem.get(_stem(wanted), []), *by_stem.get(wanted.name.lower(), [])]
    likeness = {path: _likeness(wanted, path) for path in paths}
    best = max(likeness.values(), default=0)
    if best == 0:
        return None
    found = [path for path in likeness if likeness[path] == best]
    if len(found) > 1:
        raise InputError(
            f"the measurements name {name!r}, which could be {found[0]} or {found[1]}; "
            "give its folder and extension too"
        )
    return found[0]


def _likeness(wanted: PureWindowsPath, path: Path) -> int:
    given = PureWindowsPath(path.absolute())
    name, stem = wanted.name.lower(), _stem(wanted)
    from_worst_to_best = (
        # What follows a dot may be part of the name, as in `08.15`.
        _stem(given) == stem and wanted.suffix[1:2].isalpha(),
        _stem(given) == name,
        given.name.lower() == name,
        given.parts[-len(wanted.parts) :] == wanted.parts,
    )
    return max((rank for rank, fits in enumerate(from_worst_to_best, 1) if fits), default=0)


def _stem(path: PurePath) -> str:
    return PurePath(path.name.lower().removesuffix(GZIP_ENDING)).stem
