"""A container without an engine: bubblewrap gives a command its files, and setpriv its user.

This machine's /usr, /etc and Python stand in for the base image. The network is this machine's.
"""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp

from stack.deploy.faults import output_of
from stack.programs import find_program

BASE_PATH = "/base/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    read_only: bool = False


@dataclass(frozen=True)
class Container:
    name: str
    root: Path
    command: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=lambda: {"PATH": BASE_PATH})
    uid: int = 0
    gid: int = 0
    extra_gid: int | None = None
    folder: str = "/"
    read_only: bool = False
    mounts: Sequence[Mount] = ()

    def command_line(self) -> list[str]:
        line = [str(find_program("bwrap")), "--bind", str(self.root), "/"]
        lent = [Mount(Path(each), each, True) for each in sorted({"/usr", "/etc", sys.base_prefix})]
        for each in (*lent, *self.mounts):
            # Bubblewrap would make folders above it that only root can enter.
            (self.root / each.target.lstrip("/")).mkdir(parents=True, exist_ok=True)
            line += ["--ro-bind" if each.read_only else "--bind", str(each.source), each.target]
        line += ["--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--die-with-parent"]
        line += ["--remount-ro", "/"] if self.read_only else []
        line += ["--chdir", self.folder, "--clearenv"]
        for name, value in self.environment.items():
            line += ["--setenv", name, value]
        groups = "--clear-groups" if self.extra_gid is None else f"--groups={self.extra_gid}"
        user = [f"--reuid={self.uid}", f"--regid={self.gid}", groups]
        return [*line, "/usr/bin/setpriv", *user, "--", *self.command]

    def run(self, given: str = "") -> str:
        """Return its output. Raises DeployError if it fails."""
        what = f"{self.name}: {' '.join(self.command)[:80]}"
        return output_of(what, self.command_line(), given=given)

    def execute(self, *command: str, given: str = "") -> str:
        """Run another command in it, as `docker exec` does."""
        return replace(self, command=command).run(given)


def make_root(root: Path) -> None:
    """Lay out what a Python base image has, before the first instruction."""
    for name in ("base/bin", "opt", "root", "tmp", "var/lib"):
        (root / name).mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    (root / "base/bin/python").symlink_to(os.path.realpath(sys.executable))
    for name in ("bin", "sbin", "lib", "lib64"):
        (root / name).symlink_to(f"usr/{name}")


def new_folder(parent: Path, mode: int, uid: int = 0, gid: int = 0) -> Path:
    folder = Path(mkdtemp(dir=parent))
    os.chown(folder, uid, gid)
    folder.chmod(mode)
    return folder
