"""How a check fails."""

import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


class DeployError(Exception):
    """Something in the image, the Compose file or the chart is wrong."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise DeployError(fault)


def require_none(faults: Iterable[str]) -> None:
    found = list(faults)
    require(not found, "\n".join(found))


def output_of(
    what: str,
    command: Sequence[str | Path],
    environment: Mapping[str, str] | None = None,
    given: str = "",
) -> str:
    """Run a command to its end, and return all that it printed."""
    done = subprocess.run(command, env=environment, input=given, capture_output=True, text=True)
    output = done.stdout + done.stderr
    require(done.returncode == 0, f"{what} exited with {done.returncode}:\n{output[-3000:]}")
    return output
