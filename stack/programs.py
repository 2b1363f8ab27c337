"""Finds the outside programs, and says how to install one that is missing.

`python -m stack.programs NAME...` prints their paths.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wheelwatch"
TOOLS = CACHE / "tools"

_FROM_APT = {
    "java": "default-jre-headless",
    "mvn": "maven",
    "postgres": "postgresql",
    "pg_dump": "postgresql",
    "pg_restore": "postgresql",
    "kcat": "kcat",
    "chromium": "chromium",
}


class UnavailableError(Exception):
    """A server or a program cannot be had on this machine. The message says what to do."""


def find_program(name: str) -> Path:
    # Debian keeps PostgreSQL's server programs off the PATH.
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [*os.get_exec_path(), TOOLS / "bin", *postgres]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if found is None:
        remedy = f"apt install {_FROM_APT[name]}" if name in _FROM_APT else "bash .ci/install"
        raise UnavailableError(f"{name} is not installed; try: {remedy}")
    return Path(found)


def run_program(command: Sequence[str | Path], user: str | None = None) -> None:
    """Run one step of a server's set-up. Raises UnavailableError, with its output, if it fails."""
    done = subprocess.run(command, user=user, cwd="/", capture_output=True, text=True)
    if done.returncode != 0:
        raise UnavailableError(f"{command[0]} failed: {(done.stdout + done.stderr)[-2000:]}")


if __name__ == "__main__":
    try:
        print(*map(find_program, sys.argv[1:]), sep="\n")
    except UnavailableError as error:
        sys.exit(str(error))
