"""`wheelwatch dead-letters`: the records that a service could not use."""

from collections.abc import Callable
from contextlib import closing
from json import dumps
from typing import Annotated

import typer

from wheelwatch.records.errors import InputError
from wheelwatch_services.cli.terminal import output, plain, say
from wheelwatch_services.report.wording import counted

dead_letters = typer.Typer(
    no_args_is_help=True, help="List and replay the records that a service could not use."
)

Ids = Annotated[list[str] | None, typer.Argument(metavar="ID", help="As listed.")]
Everything = Annotated[bool, typer.Option("--all", help="Every one.")]


@dead_letters.command("list")
def list_letters(
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Show each dead letter that is still waiting, with its cause."""
    from wheelwatch_services.runtime.dead_letters import waiting_letters
    from wheelwatch_services.runtime.settings import Settings, from_environment

    letters = waiting_letters(from_environment(Settings))
    for letter in letters:
        key = letter.original.key
        fields = {
            "id": letter.id,
            "time": letter.time.isoformat(timespec="seconds"),
            "service": letter.service,
            "passage_id": key.decode(errors="replace") if key else None,
            "cause": letter.cause,
        }
        if json:
            print(dumps(fields))
        else:
            output.print(plain("  ".join(each or "-" for each in fields.values())), soft_wrap=True)
    say(counted(len(letters), "dead letter"))


@dead_letters.command()
def replay(ids: Ids = None, everything: Everything = False) -> None:
    """Put dead letters back on their topics, once the cause is mended."""
    from wheelwatch_services.runtime.dead_letters import replay

    say(f"Replayed {counted(_settle(replay, ids, everything), 'dead letter')}.")


@dead_letters.command()
def discard(ids: Ids = None, everything: Everything = False) -> None:
    """Take dead letters that cannot be mended off the list. Their trains stay unmeasured."""
    from wheelwatch_services.runtime.dead_letters import discard

    say(f"Discarded {counted(_settle(discard, ids, everything), 'dead letter')}.")


def _settle(action: Callable[..., None], ids: list[str] | None, everything: bool) -> int:
    from wheelwatch_services.runtime.dead_letters import waiting_letters
    from wheelwatch_services.runtime.publisher import Publisher
    from wheelwatch_services.runtime.settings import Settings, from_environment

    if bool(ids) == everything:
        raise typer.BadParameter("give either ids or --all")
    settings = from_environment(Settings)
    letters = {letter.id: letter for letter in waiting_letters(settings)}
    chosen = dict.fromkeys(ids or letters)
    if unknown := [each for each in chosen if each not in letters]:
        raise InputError(f"{unknown[0]}: no such dead letter; see `wheelwatch dead-letters list`")
    with closing(Publisher(settings)) as publisher:
        for each in chosen:
            action(letters[each], publisher, settings)
    return len(chosen)
