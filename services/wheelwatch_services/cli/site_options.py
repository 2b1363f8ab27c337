"""What the `wheelwatch site` commands share."""

import getpass
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from wheelwatch_services.cli.options import Store

if TYPE_CHECKING:
    from wheelwatch_services.store.stores import Stores

SiteId = Annotated[str, typer.Argument(metavar="SITE", help="The id in its site file.")]


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"  # A container's user need not have a name.


LOGIN_NAME = _login_name()


def opened(store: Store) -> "closing[Stores]":
    """For a command that may make a new store."""
    from wheelwatch_services.cli.stores import open_stores

    return closing(open_stores(store))
