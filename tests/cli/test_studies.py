import pytest

from wheelwatch.studies import STUDIES

pytestmark = pytest.mark.long


@pytest.mark.parametrize("name", [name for name in STUDIES if name.startswith("wayside")])
def test_quick_study_gives_its_rows_and_figures(wheelwatch, tmp_path, name):
    (report,) = wheelwatch("study", name, "--quick", "--json", "--out", tmp_path).lines
    rows = report["rows"]
    assert len({row["name"] for row in rows}) == len(rows)
    assert any(row["paper"] is not None and row["fair"] is not None for row in rows)
    assert all(row["ours"] is not None or row["not_run"] for row in rows)
    # Under the papers' protocol a flat is so plain that even the quick form must find it.
    found = [row for row in rows if row["name"].endswith("flats found") and row["paper"] == 100]
    assert found[0]["ours"] == 100
    assert sorted(report["figures"]) == sorted(map(str, (tmp_path / name).glob("*.png"))) != []


def test_unknown_study_is_refused_with_the_names(wheelwatch, tmp_path):
    run = wheelwatch("study", "wayside", "--out", tmp_path)
    assert run.status == 1
    assert "wayside-unsupervised" in run.err
