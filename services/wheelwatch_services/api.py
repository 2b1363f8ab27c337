"""`learn` and `analyze`, for a Python program."""

import warnings
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np

from wheelwatch.files.recordings import list_recordings
from wheelwatch.files.unit import read_site_or_unit
from wheelwatch.records.errors import InputError
from wheelwatch.records.onboard import OnboardUnit
from wheelwatch.records.recording import Recording
from wheelwatch.records.result import Result
from wheelwatch.records.site import Site
from wheelwatch.records.stages import Upload
from wheelwatch.rules.books import RuleBook
from wheelwatch_services.ingest.stage import ingest
from wheelwatch_services.local.analysis import analyze_file, measure_passage, record_measured
from wheelwatch_services.local.commissioning import adopt
from wheelwatch_services.local.learning import learn_site, read_example, usable_examples
from wheelwatch_services.local.models import choose_model, general_model
from wheelwatch_services.store.stores import Stores


class Analyzer:
    """Judges one site's or one onboard unit's recordings. Use it in a `with` statement.

    `store` is a folder as for `--store`. Without one, nothing is kept after the statement.
    """

    def __init__(
        self,
        site: Site | OnboardUnit | Path | str,
        store: Path | str | None = None,
        rule_book: RuleBook | None = None,
    ) -> None:
        self.site = read_site_or_unit(Path(site)) if isinstance(site, Path | str) else site
        self._rule_book = rule_book
        with ExitStack() as opened:
            folder = Path(store or opened.enter_context(TemporaryDirectory()))
            self._stores = opened.enter_context(closing(Stores.in_folder(folder)))
            self._chosen = choose_model(self.site, self._stores)
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def notice(self) -> str | None:
        """What to know about the model in use, such as that the site has not been learned."""
        return self._chosen.notice

    def analyze(self, recording: Recording | Path | str, name: str = "recording") -> Result:
        """Return the verdict on a file, or on samples in memory, which get `name`.

        A file that cannot be used is `not_measured`, with the cause. Samples raise InputError.
        """
        if isinstance(recording, Path | str):
            return analyze_file(Path(recording), self._chosen, self._stores, self._rule_book)
        channels = {key: np.asarray(samples) for key, samples in recording.channels.items()}
        upload = Upload(self.site.id, name, replace(recording, channels=channels), self._chosen.id)
        measured = measure_passage(ingest(upload, self._stores), self._stores)
        return record_measured(measured, None, self._stores, self._rule_book)

    def learn(self, recordings: Iterable[Path | str] | Path | str) -> None:
        """Adapt to the site's ordinary traffic, in files or folders. Warns of what is left out."""
        if not isinstance(self.site, Site):
            raise InputError(f"{self.site.id!r} is an onboard unit, and only a site is learned")
        given = [recordings] if isinstance(recordings, Path | str) else recordings
        general = general_model(self.site, self._stores)
        paths = list_recordings([Path(each) for each in given], [Path(self._stores.name)])
        outcomes = (read_example(path, {}, general, self._stores) for path in paths)
        examples = list(usable_examples(outcomes, partial(warnings.warn, stacklevel=3)))
        model, notice = learn_site(self.site, examples, self._stores)
        if notice:
            warnings.warn(notice, stacklevel=2)
        adopt(model, "Python API", self._stores, propose=False)
        self._chosen = choose_model(self.site, self._stores)
