"""The work behind the commands, with its progress and messages. Imported only when one runs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from wheelwatch.files.recordings import read_recording
from wheelwatch.records.errors import InputError
from wheelwatch.records.findings import KnownDefect
from wheelwatch.records.onboard import OnboardUnit
from wheelwatch.records.recording import Recording
from wheelwatch.records.result import Result
from wheelwatch.records.site import Site
from wheelwatch.rules.books import RuleBook, shipped_book
from wheelwatch_services.cli.site_models import announce
from wheelwatch_services.cli.site_options import LOGIN_NAME
from wheelwatch_services.cli.stores import is_network, open_stores, stores_for_analysis
from wheelwatch_services.cli.terminal import say, warn, with_progress
from wheelwatch_services.local.analysis import measure_file, record_file
from wheelwatch_services.local.commissioning import adopt
from wheelwatch_services.local.learning import learn_site, read_example, usable_examples
from wheelwatch_services.local.models import choose_model, general_model
from wheelwatch_services.local.parallel import map_files
from wheelwatch_services.report.wording import counted
from wheelwatch_services.store.rule_books import book_in_force


def learn_from_files(
    site: Site,
    paths: Sequence[Path],
    known_defects: Mapping[Path, Sequence[KnownDefect]],
    store: Path | None,
    jobs: int | None,
    false_alarm_rate: float = 0.01,
) -> None:
    with closing(open_stores(store)) as stores:
        _ = stores.database  # One that cannot be opened is refused before the long part.
        general = general_model(site, stores)
        read = partial(read_example, known_defects=known_defects, chosen=general, stores=stores)
        outcomes = with_progress(map_files(read, paths, jobs), len(paths), "Learning")
        examples = list(usable_examples(outcomes, warn))
        model, notice = learn_site(site, examples, stores, false_alarm_rate)
        # A network's trains are not to be judged by a model that nobody has approved.
        version = adopt(model, LOGIN_NAME, stores, propose=is_network(store))
    warn(notice)
    learning = model.learning
    assert learning is not None
    say(
        f"Learned site {site.id!r} from {counted(learning.passages, 'passage')} "
        f"({learning.healthy_passages} healthy) and "
        f"{counted(learning.known_defects, 'workshop measurement')}."
    )
    announce(version, stores)


def analyze_files(
    site: Site | OnboardUnit,
    paths: Sequence[Path],
    store: Path | None,
    jobs: int | None,
    show_progress: bool = True,
    rule_book: RuleBook | None = None,
) -> Iterator[Result]:
    """Yield each path's result, in order. The default book is the one in force in the store."""
    if rule_book is None:
        with closing(open_stores(store)) as stores, stores.database.reading() as tx:
            rule_book = book_in_force(tx, site.id)
    if rule_book.id != shipped_book().id:
        say(f"Judging by rule book {rule_book}.")
    with stores_for_analysis(site.id, store) as stores:
        chosen = choose_model(site, stores)
        warn(chosen.notice)
        measured = map_files(partial(measure_file, chosen=chosen, stores=stores), paths, jobs)
        results = map(partial(record_file, stores=stores, rule_book=rule_book), paths, measured)
        yield from with_progress(results, len(paths), "Analysing") if show_progress else results


def report_on_files(
    report: Path, site: Site, paths: Sequence[Path], results: Sequence[Result]
) -> None:
    from wheelwatch_services.report.page import write_report

    # A file with a wheel to draw is read again when its turn comes, so only one is in memory.
    passages = (
        (result, _read_if_possible(path, site) if result.wheels else None)
        for path, result in zip(paths, results, strict=True)
    )
    report.parent.mkdir(parents=True, exist_ok=True)
    write_report(report, site, with_progress(passages, len(paths), "Drawing"))
    say(f"Report: {report}")


def _read_if_possible(path: Path, site: Site) -> Recording | None:
    try:
        return read_recording(path, site)
    except InputError:
        return None
