"""From a recording's file to its result."""

from pathlib import Path
from typing import Any, NamedTuple

from wheelwatch.files.consists import consist_beside
from wheelwatch.files.recordings import read_recording, recording_name
from wheelwatch.records.consist import Consist
from wheelwatch.records.errors import InputError
from wheelwatch.records.result import Result
from wheelwatch.records.stages import Passage, Upload
from wheelwatch.rules.books import RuleBook
from wheelwatch_services.alerter.stage import raise_alerts
from wheelwatch_services.ingest.stage import ingest
from wheelwatch_services.local.models import ChosenModel
from wheelwatch_services.operations.passages import attach_consist
from wheelwatch_services.store.stores import Stores
from wheelwatch_services.topology import STAGES, unmeasured


class Measured(NamedTuple):
    passage: Passage | None
    """None for a file that could not be read."""
    result: Result


def analyze_file(
    path: Path, chosen: ChosenModel, stores: Stores, rule_book: RuleBook | None = None
) -> Result:
    """Return the file's result. One that cannot be used is `not_measured`, with the cause."""
    return record_file(path, measure_file(path, chosen, stores), stores, rule_book)


def measure_file(path: Path, chosen: ChosenModel, stores: Stores) -> Measured:
    """Do the part that needs no database, which files can therefore go through in any order."""
    try:
        passage = ingest_file(path, chosen, stores)
    except InputError as error:
        unread = Result(
            passage_id=None,
            recording_name=recording_name(path),
            site_id=chosen.model.site.id,
            model_id=chosen.id,
            model_learned=chosen.model.learning is not None,
            status="not_measured",
            reason=str(error),
        )
        return Measured(None, unread)
    return measure_passage(passage, stores)


def measure_passage(passage: Passage, stores: Stores) -> Measured:
    try:
        return Measured(passage, measure(passage, stores))
    except InputError as error:
        return Measured(passage, measure(unmeasured(passage, str(error)), stores))


def record_file(
    path: Path, measured: Measured, stores: Stores, rule_book: RuleBook | None = None
) -> Result:
    return record_measured(measured, consist_beside(path), stores, rule_book)


def record_measured(
    measured: Measured,
    consist: Consist | InputError | None,
    stores: Stores,
    rule_book: RuleBook | None = None,
) -> Result:
    """Judge the result, and add it to the wheels' histories."""
    passage, result = measured
    if passage is None:
        return result
    if consist is not None:
        attach_consist(stores.database, passage.id, passage.site_id, consist, stores.clock())
    try:
        return raise_alerts(result, stores, rule_book)
    except InputError as error:
        return raise_alerts(measure(unmeasured(passage, str(error)), stores), stores, rule_book)


def measure(record: Any, stores: Stores) -> Result:
    """Run the stages from the one that consumes `record` up to the alerter, which has state."""
    for stage in STAGES[:-1]:
        if isinstance(record, stage.consumes):
            record = stage.run(record, stores)
    result: Result = record
    return result


def ingest_file(path: Path, chosen: ChosenModel, stores: Stores) -> Passage:
    """Archive the file's samples. They leave memory before the next stage reads them back."""
    site = chosen.model.onboard or chosen.model.site
    upload = Upload(site.id, recording_name(path), read_recording(path, site), chosen.id)
    return ingest(upload, stores)
