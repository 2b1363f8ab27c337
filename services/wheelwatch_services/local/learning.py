"""From a site's ordinary traffic to its model."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wheelwatch.records.baseline import PassageFeatures
from wheelwatch.records.errors import InputError
from wheelwatch.records.findings import KnownDefect
from wheelwatch.records.impacts import Impacts, WheelCalibration
from wheelwatch.records.model import Learning, SiteModel
from wheelwatch.records.signature import Signature
from wheelwatch.records.site import Site
from wheelwatch.records.stages import Observation, Passage
from wheelwatch.wayside.calibration import learn_calibration, measured_flats
from wheelwatch.wayside.networks import general_model_id
from wheelwatch.wayside.severity.grading import learn_severity, measured_level
from wheelwatch.wayside.signature import learn_signature
from wheelwatch.wayside.wheels import describe_wheels, keep_defects, weigh_against_site
from wheelwatch.wayside.whole_passage import FEWEST_PASSAGES, learn_baseline
from wheelwatch_services.feature_extractor.stage import extract_features
from wheelwatch_services.local.analysis import ingest_file
from wheelwatch_services.local.feature_order import choose_order
from wheelwatch_services.local.models import ChosenModel
from wheelwatch_services.store.stores import Stores


@dataclass(frozen=True)
class Example:
    """A passage that could be measured, with the defects that it is known to have."""

    observation: Observation
    impacts: Impacts
    whole_passage: PassageFeatures
    signature: Signature
    known_defects: Sequence[KnownDefect] = ()


@dataclass(frozen=True)
class Skipped:
    reason: str
    """Starts with the file's path."""


def read_example(
    path: Path,
    known_defects: Mapping[Path, Sequence[KnownDefect]],
    chosen: ChosenModel,
    stores: Stores,
) -> Example | Skipped:
    """Run the first two stages on a file. Raises InputError if its defects cannot be on it."""
    try:
        example = measure_example(ingest_file(path, chosen, stores), stores)
    except InputError as error:
        return Skipped(f"{path}: {str(error).removeprefix(f'{path}: ')}")
    own = known_defects.get(path, ())
    _check_axles(path, example.observation, own)
    return replace(example, known_defects=own)


def usable_examples(
    outcomes: Iterable[Example | Skipped], warn: Callable[[str], None]
) -> Iterator[Example]:
    for outcome in outcomes:
        if isinstance(outcome, Skipped):
            warn(f"Left out {outcome.reason}")
        else:
            yield outcome


def measure_example(passage: Passage, stores: Stores) -> Example:
    """Raises InputError if the passage cannot be measured."""
    found = extract_features(passage, stores)
    if found.impacts is None or found.whole_passage is None or found.signature is None:
        raise InputError(" ".join(found.observation.reasons))
    return Example(found.observation, found.impacts, found.whole_passage, found.signature)


def learn_site(
    site: Site, examples: Iterable[Example], stores: Stores, false_alarm_rate: float = 0.01
) -> tuple[SiteModel, str | None]:
    """Return the model, and what could not be learned. Raises InputError without any example."""
    # A copy of a passage would sit on both sides of the baseline's held-out split. Sorting makes
    # the model independent of the order of the files, and keeps the copy that has measurements.
    ordered = sorted(examples, key=lambda e: (e.observation.passage.id, bool(e.known_defects)))
    passages = list({each.observation.passage.id: each for each in ordered}.values())
    if not passages:
        raise InputError("none of the recordings could be measured, so nothing was learned")
    measured = [(each.impacts, each.known_defects) for each in passages if each.known_defects]
    calibration = learn_calibration([each.impacts for each in passages], measured)
    methods = site.whole_passage
    order = baseline = severity = notice = None
    if methods.order_by_aic:
        order, again = choose_order(site, [each.observation for each in passages], stores)
        passages = [
            replace(old, whole_passage=new) for old, new in zip(passages, again, strict=True)
        ]
    healthy, damaged = _healthy_and_damaged(passages, calibration)
    try:
        baseline = learn_baseline(healthy, false_alarm_rate, methods.protocol)
    except InputError as error:
        too_few = f"but it needs {FEWEST_PASSAGES}; learn from more recordings"
        cause = too_few if len(healthy) < FEWEST_PASSAGES else f"and {error}"
        notice = (
            f"No whole-passage baseline: {len(healthy)} of {len(passages)} passages have neither "
            f"a finding nor a sensor fault, {cause}. The per-wheel detector was learned."
        )
    if baseline and methods.severity:
        levels = [
            (each.whole_passage, measured_level(each.known_defects, methods)) for each in damaged
        ]
        try:
            severity = learn_severity(baseline, healthy, levels, methods)
        except InputError as error:
            notice = f"No whole-passage severity: {error}. Both detectors were learned."
    known_defects = sum(len(defects) for _, defects in measured)
    flats = measured_flats(measured, calibration)
    learning = Learning(len(passages), len(healthy), known_defects, general_model_id(), flats)
    model = SiteModel(site, general_model_id(), calibration, baseline, learning, severity, order)
    signatures = [(each.signature, each.observation.speed_m_s) for each in passages]
    return replace(model, signature=learn_signature(signatures)), notice


def _healthy_and_damaged(
    passages: Sequence[Example], calibration: WheelCalibration
) -> tuple[list[PassageFeatures], list[Example]]:
    """A passage with a fault of its sensors and no sign of damage is in neither list."""
    # What every passage lacks, such as a sensor on the second rail, is how the site is.
    ordinary = set.intersection(*(_shortcomings(each.observation) for each in passages))
    healthy, damaged = [], []
    for each in passages:
        found = keep_defects(weigh_against_site(each.impacts, calibration))
        if each.known_defects or describe_wheels(found, calibration):
            damaged.append(each)
        elif _shortcomings(each.observation) == ordinary:
            healthy.append(each.whole_passage)
    return healthy, damaged


def _shortcomings(observation: Observation) -> set[str]:
    """A fault's wording differs from passage to passage, so its channel stands for it."""
    faults = observation.health.faults if observation.health else ()
    others = set(observation.reasons) - {fault.message for fault in faults}
    return others | {fault.channel for fault in faults}


def _check_axles(path: Path, observation: Observation, defects: Sequence[KnownDefect]) -> None:
    if not defects:
        return
    if observation.axles is None:
        raise InputError(
            f"{path}: no wheel sensor counted its axles, so its measurements cannot be given to "
            "wheels; take them out of the measurements"
        )
    count = len(observation.axles.crossing_times_s)
    last = max(defect.axle for defect in defects)
    if last > count:
        raise InputError(
            f"{path}: the measurements name axle {last}, but the train has {count}; "
            "count axles from 1 at the front"
        )
