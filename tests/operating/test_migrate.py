from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from wheelwatch.records.errors import InputError
from wheelwatch_services.cli.serve import migrate
from wheelwatch_services.runtime.settings import Settings, from_environment
from wheelwatch_services.store.database import Database


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path, monkeypatch):
    on_postgres = request.param == "postgres"
    url = request.getfixturevalue("postgres_url") if on_postgres else f"sqlite:///{tmp_path}/db"
    monkeypatch.setenv("WHEELWATCH_DATABASE_URL", url)
    return url


def test_migrate_may_run_at_once_and_again_but_refuses_a_broken_or_newer_schema(url):
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: migrate(), range(3)))
    with closing(Database(url)) as database:
        database.set_live_model("north", "model")
        migrate()
        assert database.live_model_id("north") == "model"
        for change, message in (
            ("ALTER TABLE cases DROP COLUMN level", r"lacks cases\.level; restore"),
            ("DROP TABLE cases", "lacks the table cases"),
            ("UPDATE schema_version SET version = 99", "version 99, .* upgrade wheelwatch"),
        ):
            with database.transaction() as connection:
                connection.exec_driver_sql(change)
            with pytest.raises(InputError, match=message):
                migrate()


def test_webhook_key_comes_from_a_variable_or_a_file_and_must_be_long(tmp_path):
    key, path = "k" * 32, tmp_path / "key"
    path.write_text(f"{key}\n")
    for given in ({"webhook_key": key}, {"webhook_key_file": path}):
        with closing(from_environment(Settings, store=tmp_path, **given).stores()) as stores:
            assert stores.database.webhook_key == key
    path.write_text("")
    for given in ({"webhook_key": "sesame"}, {"webhook_key_file": path}):
        with pytest.raises(InputError, match="WEBHOOK_KEY needs 32"):
            from_environment(Settings, **given)
