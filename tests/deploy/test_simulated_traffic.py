from contextlib import closing
from itertools import islice

import pytest

from wheelwatch.records.errors import InputError
from wheelwatch.records.stages import Upload
from wheelwatch.sim.scenarios import papers_layout
from wheelwatch_services.local.commissioning import add_site
from wheelwatch_services.local.traffic import SITE_IDS, simulated_uploads
from wheelwatch_services.operations.sites import list_sites
from wheelwatch_services.store.stores import Stores
from wheelwatch_services.topology import run_stages


@pytest.fixture
def stores(tmp_path):
    with closing(Stores.in_folder(tmp_path)) as opened:
        yield opened


def test_first_train_alerts_the_next_is_sound_and_a_real_site_ends_them(stores):
    uploads = simulated_uploads(stores)
    first, second = (
        run_stages(Upload(each.site_id, "train", each.recording, None), stores)
        for each in islice(uploads, 2)
    )
    assert first.alerts
    assert not second.alerts
    assert {each.id: each.state for each in list_sites(stores.database)} == dict.fromkeys(
        SITE_IDS, "live"
    )
    add_site(papers_layout("north"), "someone", stores)
    with pytest.raises(InputError, match="has the site 'north'"):
        next(uploads)


def test_network_with_a_real_site_gets_no_simulated_one(stores):
    add_site(papers_layout("north"), "someone", stores)
    with pytest.raises(InputError, match="has the site 'north'"):
        next(simulated_uploads(stores))
    assert [each.id for each in list_sites(stores.database)] == ["north"]
