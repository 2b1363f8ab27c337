"""`wheelwatch demo`: the whole job on a simulated site."""

import os
import shlex
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from wheelwatch_services.cli.options import Seed
from wheelwatch_services.cli.simulate import refuse_to_overwrite, simulate_into
from wheelwatch_services.cli.terminal import say

DEMO_FOLDER = Path("wheelwatch-demo")

# For each subfolder, the passages and the share of them with a flat.
_TRAFFIC = {"learn": (40, 0.1), "check": (12, 0.6)}
_MARKER = ".wheelwatch-demo"


def demo(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new folder, or that of an earlier demo.")
    ] = DEMO_FOLDER,
    seed: Seed = 0,
) -> None:
    """Simulate a site, learn it, analyse fresh trains, and show the findings beside the truth."""
    from wheelwatch.files.site import read_site
    from wheelwatch_services.cli.runs import analyze_files, learn_from_files, report_on_files
    from wheelwatch_services.cli.truth_table import print_beside_truth

    if (out / _MARKER).exists():
        say(f"Writing over the earlier demo in {out}.")
        # Its trains would otherwise be in the history twice, at two times.
        shutil.rmtree(out / "store", ignore_errors=True)
    else:
        refuse_to_overwrite(out)
        out.mkdir(parents=True, exist_ok=True)
        (out / _MARKER).touch()
    say("All data in this demo is simulated. The first run also compiles the numerics.")
    jobs = min(os.cpu_count() or 1, 4)
    until = datetime.now(UTC).replace(microsecond=0) - timedelta(minutes=1)
    trains = simulate_into(out, seed, _TRAFFIC, sample_rate_hz=10_000, jobs=jobs, until=until)
    ordinary, fresh = ([path for path in trains if path.parent.name == name] for name in _TRAFFIC)

    site, store = read_site(out / "site.toml"), out / "store"
    learn_from_files(site, ordinary, {}, store, jobs)
    results = list(analyze_files(site, fresh, store, jobs))
    print_beside_truth(results, [trains[path].defects for path in fresh])
    report_on_files(out / "report.html", site, fresh, results)
    # `make demo` leaves the program off the PATH.
    program = "wheelwatch" if shutil.which("wheelwatch") else sys.argv[0]
    console = shlex.join([program, "console", "--store", str(store)])
    say(f"Next, see its alerts and wheels: {console}")
