from contextlib import closing

import pytest

from wheelwatch_services.store import schema, tables
from wheelwatch_services.store.database import Database


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def _shared_database(request, tmp_path_factory):
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").new_database()
    else:
        url = f"sqlite:///{tmp_path_factory.mktemp('cases')}/db"
    with closing(Database(url, webhook_key="k" * 32)) as database:
        yield database


@pytest.fixture
def empty(_shared_database):
    """Empties the database, which is quicker than making another, and returns it."""

    def run():
        with _shared_database.transaction() as connection:
            for table in set(schema.metadata.tables.values()) - {tables.schema}:
                connection.execute(table.delete())
        return _shared_database

    return run


@pytest.fixture
def database(empty):
    return empty()
