"""Runs a command's function, without the start of Python or its output."""

from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO


def quietly(command: Callable[..., None], *arguments: object, **options: object) -> str:
    """Return what it printed."""
    with redirect_stdout(StringIO()) as printed, redirect_stderr(printed):
        command(*arguments, **options)
    return printed.getvalue()
