"""Carries out a Dockerfile's instructions, each stage in a root of its own."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from string import Template

from stack.deploy.faults import CHECKOUT, DeployError, require
from stack.deploy.sandbox import Container, make_root

DOCKERFILE = CHECKOUT / "docker/Dockerfile"


@dataclass(frozen=True)
class Image:
    """`default` is the container that the image gives when nothing is overridden."""

    base: str
    default: Container
    entrypoint: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()

    def command(self, entrypoint: list[str] | None, arguments: list[str] | None) -> list[str]:
        """Docker and Kubernetes agree: another entry point also drops the image's arguments."""
        if entrypoint:
            return [*entrypoint, *(arguments or ())]
        return [*self.entrypoint, *(arguments or self.arguments)]

    def path(self, inside: str) -> Path:
        return self.default.root / PurePosixPath(self.default.folder, inside).relative_to("/")


def build_image(folder: Path) -> Image:
    """Build in `folder`. If a finished build is there, keep its files and read only the rest."""
    finished = folder / "finished"
    fresh = not finished.exists()
    stages: dict[str, Image] = {}
    for keyword, text in _instructions(DOCKERFILE.read_text()):
        if keyword == "FROM":
            base, _, stage = text.partition(" AS ")
            stage = stage or "final"
            stages[stage] = Image(base, Container("the build", folder / stage))
            if fresh:
                shutil.rmtree(folder / stage, ignore_errors=True)
                make_root(folder / stage)
        elif keyword not in ("RUN", "COPY"):
            stages[stage] = _configured(stages[stage], keyword, text)
        elif fresh and keyword == "RUN":
            _run(stages[stage].default, text)
        elif fresh:
            _copy(stages[stage], shlex.split(text), stages)
    finished.touch()
    return stages[stage]


def _instructions(text: str) -> Iterator[tuple[str, str]]:
    lines = (line for line in text.splitlines() if not line.lstrip().startswith("#"))
    for line in "\n".join(lines).replace("\\\n", "").splitlines():
        if line.strip():
            keyword, rest = line.split(maxsplit=1)
            yield keyword.upper(), rest


def _configured(image: Image, keyword: str, text: str) -> Image:
    old = image.default
    match keyword:
        case "ARG" | "ENV":
            pairs = (each.split("=", 1) for each in shlex.split(text))
            new = {name: Template(value).substitute(old.environment) for name, value in pairs}
            return replace(image, default=replace(old, environment={**old.environment, **new}))
        case "WORKDIR":
            image.path(text).mkdir(parents=True, exist_ok=True)
            return replace(image, default=replace(old, folder=text))
        case "USER":
            require(re.fullmatch(r"\d+:\d+", text), "Kubernetes needs USER as numbers, UID:GID")
            uid, gid = map(int, text.split(":"))
            return replace(image, default=replace(old, uid=uid, gid=gid))
        case "ENTRYPOINT":
            return replace(image, entrypoint=tuple(json.loads(text)))
        case "CMD":
            return replace(image, arguments=tuple(json.loads(text)))
    raise DeployError(f"{Path(__file__).name} does not know the instruction {keyword} yet")


def _run(container: Container, script: str) -> None:
    # How this machine reaches its package index, which an engine's settings would give.
    passed = re.compile(r"PIP_(.*INDEX_URL|CERT|DEFAULT_TIMEOUT)|.*_PROXY", re.IGNORECASE)
    own = {name: value for name, value in os.environ.items() if passed.fullmatch(name)}
    replace(container, environment={**own, **container.environment}).execute("sh", "-c", script)


def _copy(image: Image, words: list[str], stages: dict[str, Image]) -> None:
    if words[0].startswith("--from="):
        option, source, target = words
        origin = stages[option.removeprefix("--from=")].path(source)
        shutil.copytree(origin, image.path(target), symlinks=True, copy_function=os.link)
        return
    *sources, target = words
    for source in sources:
        path = CHECKOUT / source
        require(path.exists() and not is_ignored(source), f"COPY: {source} is not in the context")
        if path.is_dir():
            shutil.copytree(path, image.path(target), ignore=_ignored_names, dirs_exist_ok=True)
        else:
            shutil.copy(path, image.path(target))


def _ignored_names(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if is_ignored(str(Path(folder, name).relative_to(CHECKOUT)))]


def is_ignored(path: str) -> bool:
    """Return whether the last line of .dockerignore that matches it, or a parent, leaves it out."""
    ignored = False
    for line in (CHECKOUT / ".dockerignore").read_text().splitlines():
        pattern = re.escape(line.removeprefix("!"))
        pattern = pattern.replace(r"\*\*/", "(.+/)?").replace(r"\*", "[^/]*")
        if re.fullmatch(f"{pattern}(/.*)?", path):
            ignored = not line.startswith("!")
    return ignored
