"""The two stores, as a stage is handed them."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Self

from sqlalchemy import URL, make_url

from wheelwatch.records.errors import InputError
from wheelwatch_services.store.archive import Archive
from wheelwatch_services.store.database import Database

DATABASE_FILE = "wheelwatch.sqlite"


class Stores:
    """Each store is opened on first use, so a stage needs access only to the ones it uses."""

    def __init__(
        self, archive_location: Path | str, database_url: URL | str, webhook_key: str | None = None
    ) -> None:
        self._webhook_key = webhook_key
        self._archive_location = archive_location
        self.database_url = database_url
        self.clock: Callable[[], datetime] = lambda: datetime.now(UTC)

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        """Keep both in one folder, which is created if need be."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{folder}: cannot be a store ({error.strerror}); name a folder that you can write"
            ) from error
        database = URL.create("sqlite", database=str(folder.absolute() / DATABASE_FILE))
        return cls(folder / "archive", database)

    @property
    def name(self) -> str:
        """For messages, so without the password, which a URL's query can hold too."""
        url = make_url(self.database_url).set(query={})
        if url.get_backend_name() == "sqlite":
            return str(Path(url.database or "").parent)
        return url.render_as_string(hide_password=True)

    @cached_property
    def archive(self) -> Archive:
        return Archive(self._archive_location)

    @cached_property
    def database(self) -> Database:
        return Database(self.database_url, self._webhook_key)

    def close(self) -> None:
        if "database" in vars(self):
            self.database.close()

    def __reduce__(self) -> tuple[type[Self], tuple[Path | str, URL | str, str | None]]:
        """A worker process opens its own connections."""
        return type(self), (self._archive_location, self.database_url, self._webhook_key)
