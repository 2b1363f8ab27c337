"""The connection to the database, its transactions, and each site's live model."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import URL, Connection, create_engine, event, func, inspect, make_url, select
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from wheelwatch.records.errors import InputError
from wheelwatch.records.result import Result
from wheelwatch_services.store import schema, tables
from wheelwatch_services.store.errors import StoreError
from wheelwatch_services.store.events import EVENT_COLUMNS, Event
from wheelwatch_services.store.postgres import configure_postgres, postgres_url
from wheelwatch_services.store.results import results_of
from wheelwatch_services.store.sqlite import configure_sqlite
from wheelwatch_services.store.transaction import Transaction


class Database:
    """Safe to share between threads. Raises StoreError when the database is down."""

    def __init__(self, url: URL | str, webhook_key: str | None = None) -> None:
        """Connect, and create the tables if need be. Raises InputError for a newer schema."""
        self.webhook_key = webhook_key
        try:
            url = make_url(url)
        except (ArgumentError, ValueError):
            # The URL may hold a password, so the message cannot show it.
            raise InputError("the database's URL is not like postgresql://USER@HOST/NAME") from None
        self._name = url.set(query={}).render_as_string(hide_password=True)
        if url.get_backend_name() == "sqlite":
            self._name = str(url.database)
            self._engine = create_engine(url)
            event.listen(self._engine, "connect", configure_sqlite)
        elif url.get_backend_name() in ("postgresql", "postgres"):
            self._engine = create_engine(postgres_url(url))
            event.listen(self._engine, "connect", configure_postgres)
        else:
            raise InputError(f"{self._name}: use SQLite or PostgreSQL")
        self._create_tables()

    @property
    def is_a_file(self) -> bool:
        return self._engine.name == "sqlite"

    def close(self) -> None:
        self._engine.dispose()

    def check(self) -> None:
        with self.transaction() as connection:
            connection.execute(select(tables.schema))

    def check_schema(self) -> None:
        """Raise InputError if a table, a column or a primary key is missing."""
        with self.transaction() as connection:
            found = inspect(connection)
            columns, keys = found.get_multi_columns(), found.get_multi_pk_constraint()
        missing = []
        for name, table in schema.metadata.tables.items():
            if (None, name) not in columns:
                missing.append(f"the table {name}")
                continue
            present = {each["name"] for each in columns[None, name]}
            missing += [f"{name}.{each.name}" for each in table.c if each.name not in present]
            # pg_restore adds the keys last, so one that was cut short leaves tables without.
            if not keys[None, name]["constrained_columns"]:
                missing.append(f"the primary key of {name}")
        if missing:
            raise InputError(
                f"{self._name}: lacks {', '.join(missing)}; restore a whole backup into an empty "
                "database"
            )

    def live_model_id(self, site_id: str) -> str | None:
        query = select(tables.sites.c.live_model_id).where(tables.sites.c.id == site_id)
        with self.transaction() as connection:
            model_id: str | None = connection.scalar(query)
        return model_id

    def set_live_model(self, site_id: str, model_id: str) -> None:
        with self.writing() as tx:
            tx.upsert(tables.sites, [{"id": site_id, "live_model_id": model_id}])

    def results(self, passage_id: str) -> list[Result]:
        """Return the passage's results, one for each model that judged it."""
        with self.reading() as tx:
            return [each.result for each in results_of(tx, passage_id)]

    def events(self) -> list[Event]:
        """Return the outbox, oldest first."""
        query = select(*EVENT_COLUMNS).order_by(tables.outbox.c.id)
        with self.transaction() as connection:
            return [Event(*row) for row in connection.execute(query)]

    def _create_tables(self) -> None:
        with self.reading() as tx:
            version = _schema_version(tx.connection)
        if version is None:
            with self.writing() as tx:
                # Two processes can start at once.
                tx.take_turns("schema")
                schema.metadata.create_all(tx.connection)
                stamp = tx.insert(tables.schema).values(version=tables.SCHEMA_VERSION)
                tx.connection.execute(stamp.on_conflict_do_nothing())
        elif version > tables.SCHEMA_VERSION:
            raise InputError(
                f"{self._name}: the database has schema version {version}, but this "
                f"wheelwatch reads up to {tables.SCHEMA_VERSION}; upgrade wheelwatch"
            )

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self.transaction() as connection:
            yield Transaction(connection)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """A transaction that may write what depends on its own reads."""
        with self.transaction() as connection:
            if self.is_a_file:
                # Otherwise the lock would be taken only at the first write.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield Transaction(connection)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except (IntegrityError, ProgrammingError):
            raise  # These are bugs, not outages.
        except DataError as error:
            raise InputError(f"the database cannot hold this record: {error.orig}") from error
        except DBAPIError as error:
            raise StoreError(f"cannot use the database {self._name}: {error.orig}") from error
        except PoolTimeoutError as error:
            raise StoreError(f"cannot use the database {self._name}: it is too slow") from error


def _schema_version(connection: Connection) -> int | None:
    if not inspect(connection).has_table(tables.schema.name):
        return None
    version: int | None = connection.scalar(select(func.max(tables.schema.c.version)))
    return version
