import re
from pathlib import Path

import pytest

from wheelwatch.records.errors import InputError
from wheelwatch.records.recording import Recording
from wheelwatch.sim.scenarios import papers_layout
from wheelwatch_services.api import Analyzer

PAGE = Path(__file__).parents[2] / "docs/python.md"


def test_the_pages_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    with pytest.warns(UserWarning, match="No whole-passage baseline"):
        exec(compile("\n".join(examples), PAGE, "exec"), names := {})
    assert names["wheel"].flats[0].length_m == pytest.approx(names["truth"].length_m, abs=0.005)
    assert re.match(r"\d+ mm: .*\nabsent.csv: ", capsys.readouterr().out)


def test_samples_of_other_channels_are_not_clear():
    with Analyzer(papers_layout()) as analyzer:
        result = analyzer.analyze(Recording(10_000, {"other": [0.0, 1.0] * 10_000}), "mine")
    assert (result.status, result.recording_name) == ("not_measured", "mine")
    assert "missing" in result.reason


@pytest.mark.parametrize(
    ("channels", "cause"),
    [({"acc1": [0] * 9000, "acc2": [0] * 8000}, "8000 samples"), ({"acc1": ["a"]}, "numbers")],
)
def test_unusable_samples_are_refused(channels, cause):
    with Analyzer(papers_layout()) as analyzer, pytest.raises(InputError, match=cause):
        analyzer.analyze(Recording(10_000, channels))


def test_learning_warns_its_caller_of_a_file_that_is_left_out(tmp_path):
    (tmp_path / "bad.npz").write_text("no recording")
    with (
        Analyzer(papers_layout()) as analyzer,
        pytest.warns(UserWarning, match="Left out .*bad.npz") as warned,
        pytest.raises(InputError, match="nothing was learned"),
    ):
        analyzer.learn(tmp_path)
    assert warned[0].filename == __file__
