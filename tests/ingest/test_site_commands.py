"""`wheelwatch site`, `learn` and `analyze` on a network's stores."""

import re
import subprocess
import sys
from contextlib import closing

import pytest

from stack.traffic import PLACE, short_train
from wheelwatch.files.recordings import write_recording
from wheelwatch.files.site import write_site
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.store.credentials import site_of_credential

SITE = PLACE.site.id


@pytest.fixture
def network(s3_url, postgres_url, tmp_path, monkeypatch):
    monkeypatch.setenv("WHEELWATCH_ARCHIVE", s3_url)
    monkeypatch.setenv("WHEELWATCH_DATABASE_URL", postgres_url)
    monkeypatch.chdir(tmp_path)
    write_site(PLACE.site, tmp_path / "site.toml")
    with closing(Settings().stores()) as stores:
        yield stores


def test_credentials_are_issued_rotated_listed_and_revoked(wheelwatch, network):
    assert "`wheelwatch site add`" in wheelwatch("site", "issue", SITE).err
    assert wheelwatch("site", "add", "site.toml").status == 0
    first = wheelwatch("site", "issue", SITE).out.strip()
    second = wheelwatch("site", "rotate", SITE).out.strip()
    assert [site_of_credential(network.database, each) for each in (first, second)] == [SITE] * 2

    expiring = re.search(r"(\w{12}) .* valid until", wheelwatch("site", "credentials", SITE).out)
    assert wheelwatch("site", "revoke", expiring[1]).status == 0
    assert [site_of_credential(network.database, each) for each in (first, second)] == [None, SITE]
    assert "revoked" in wheelwatch("site", "credentials", SITE).out


def test_learned_model_waits_for_approval_can_be_undone_and_analyze_publishes_nothing(
    wheelwatch, network, tmp_path
):
    write_recording(short_train(0), "flat.npz")
    wheelwatch("site", "add", "site.toml")
    assert wheelwatch("site", "promote", SITE, "--force").status == 0
    general_id = network.database.live_model_id(SITE)
    assert wheelwatch("learn", "site.toml", "flat.npz").status == 0
    assert network.database.live_model_id(SITE) == general_id
    assert wheelwatch("site", "approve", SITE).status == 0
    learned_id = network.database.live_model_id(SITE)
    assert learned_id != general_id
    wheelwatch("site", "add", "site.toml")
    assert learned_id[:12] in wheelwatch("site", "list").out

    (line,) = wheelwatch("analyze", "site.toml", "flat.npz", "--json").lines
    assert line["model"]["id"] == learned_id
    assert (network.database.results(line["passage_id"]), network.database.events()) == ([], [])
    assert not (tmp_path / "wheelwatch-store").exists()

    assert general_id[:12] in wheelwatch("site", "models", SITE).out
    assert "no such version" in wheelwatch("site", "revert", SITE, 9).err
    assert general_id[:12] in wheelwatch("site", "revert", SITE).err
    assert network.database.live_model_id(SITE) == general_id


def test_named_folder_wins_over_the_network(wheelwatch, network):
    assert wheelwatch("site", "add", "site.toml", "--store", "mine").status == 0
    assert network.database.live_model_id(SITE) is None


@pytest.mark.parametrize("command", [("list",), ("show", SITE), ("issue", SITE), ("learn", SITE)])
def test_mistyped_store_is_refused_and_not_made(wheelwatch, tmp_path, command):
    assert "is not a store" in wheelwatch("site", *command, "--store", tmp_path / "typo").err
    assert not (tmp_path / "typo").exists()


def test_commands_on_files_import_neither_grpc_nor_kafka():
    code = (
        "import sys; from wheelwatch_services.cli import main, runs, stores; "
        "stores.store_folder(None); "
        "print(*{'grpc', 'confluent_kafka', 'faust', 'aiokafka'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b""
