"""The `wheelwatch` command."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from wheelwatch.records.errors import InputError
from wheelwatch_services.cli.analyze import analyze
from wheelwatch_services.cli.audit import audit, prune
from wheelwatch_services.cli.cases import cases
from wheelwatch_services.cli.console import console, token
from wheelwatch_services.cli.dead_letters import dead_letters
from wheelwatch_services.cli.demo import demo
from wheelwatch_services.cli.evaluate import evaluate
from wheelwatch_services.cli.inspect import inspect
from wheelwatch_services.cli.layouts import layouts
from wheelwatch_services.cli.learn import learn
from wheelwatch_services.cli.onboard import onboard
from wheelwatch_services.cli.rules import rules
from wheelwatch_services.cli.send import send
from wheelwatch_services.cli.serve import migrate, serve, topics
from wheelwatch_services.cli.simulate import simulate
from wheelwatch_services.cli.site import site
from wheelwatch_services.cli.study import study
from wheelwatch_services.cli.terminal import say
from wheelwatch_services.cli.traffic import traffic
from wheelwatch_services.cli.train import train
from wheelwatch_services.cli.vehicles import consist, vehicle, workshop
from wheelwatch_services.cli.warm import warm
from wheelwatch_services.cli.webhook import webhook

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (demo, learn, analyze, evaluate, layouts, inspect, simulate, study, train):
    app.command()(command)
app.add_typer(onboard, name="onboard")
app.command()(console)
app.add_typer(token, name="token")
app.command()(send)
app.add_typer(site, name="site")
for operation in (vehicle, consist, workshop, audit, prune):
    app.command(rich_help_panel="Operations")(operation)
for name, group in (("cases", cases), ("rules", rules), ("webhook", webhook)):
    app.add_typer(group, name=name, rich_help_panel="Operations")
for job in (serve, topics, migrate, traffic, warm):
    app.command(rich_help_panel="Services")(job)
app.add_typer(dead_letters, name="dead-letters", rich_help_panel="Services")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"wheelwatch {version('wheelwatch')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find wheel flats in rail vibration: which wheel, how long, and what to do."""


def _skip_the_last_collection() -> None:
    """It would take a fifth of a second. But without it, PyTorch reports leaks."""
    if "torch" not in sys.modules:
        gc.freeze()


def main() -> None:
    # Our matrices are small, so BLAS threads would only compete with --jobs. They are set up when
    # NumPy is first imported, which is after this.
    for name in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
    atexit.register(_skip_the_last_collection)
    try:
        app(prog_name="wheelwatch")
    except (InputError, OSError) as error:
        say(f"wheelwatch: {error}", style="red")
        sys.exit(1)
    except ModuleNotFoundError as error:
        remedy = "for the image, build it with --build-arg LEFT_OUT=none"
        say(f"wheelwatch: this needs {error.name}, which is not installed; {remedy}", style="red")
        sys.exit(1)
