"""Text for people. Results go to standard output; messages and progress go to standard error."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.text import Text

Item = TypeVar("Item")

output = Console(markup=False, emoji=False, highlight=False)
messages = Console(stderr=True, markup=False, emoji=False, highlight=False)


def plain(text: str, style: str = "") -> Text:
    """Return text that shows as written on one line, with no markup and no terminal codes."""
    return Text("".join(each if each.isprintable() else " " for each in text), style)


def say(message: str, style: str = "") -> None:
    messages.print(plain(message, style), soft_wrap=True)


def warn(message: str | None) -> None:
    if message:
        say(message, "yellow")


def with_progress(items: Iterable[Item], total: int, doing: str) -> Iterator[Item]:
    """Yield `items` while a bar shows how many of `total` are done."""
    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True))
    # By default Rich would send what is printed meanwhile to the bar's stream, standard error.
    with Progress(doing, *columns, console=messages, redirect_stdout=False) as progress:
        yield from progress.track(items, total)
