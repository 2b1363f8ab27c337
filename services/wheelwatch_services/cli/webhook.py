"""`wheelwatch webhook`: where events are posted."""

from typing import TYPE_CHECKING, Annotated

import typer

from wheelwatch.records.errors import InputError
from wheelwatch_services.cli.acting import existing_stores
from wheelwatch_services.cli.listing import print_table
from wheelwatch_services.cli.options import Store
from wheelwatch_services.cli.terminal import say
from wheelwatch_services.report.wording import counted

if TYPE_CHECKING:
    from wheelwatch_services.store.transaction import Transaction

webhook = typer.Typer(no_args_is_help=True, help="Post events to other systems.")

WebhookId = Annotated[str, typer.Argument(metavar="ID", help="As `webhook list` shows it.")]


@webhook.command()
def add(
    url: Annotated[str, typer.Argument(metavar="URL")],
    events: Annotated[
        str, typer.Option(metavar="KINDS", help="Any of alert, case, notice and result.")
    ] = "alert,case,notice",
    store: Store = None,
) -> None:
    """Post each event from now on to URL, and print the secret that signs them."""
    from wheelwatch_services.operations.webhooks import add_webhook

    kinds = [each.strip().lower() for each in events.split(",")]
    with existing_stores(store) as stores:
        added = add_webhook(stores.database, url, kinds)
    print(added.secret)
    say(f"Added webhook {added.id}. Keep its secret: no command shows it again.")


@webhook.command("list")
def list_webhooks(store: Store = None) -> None:
    """Show each webhook, and what has not reached it."""
    from wheelwatch_services.operations.webhooks import unsealed
    from wheelwatch_services.store.sealing import WrongKeyError
    from wheelwatch_services.store.webhooks import all_webhooks, backlog

    rows = []
    with existing_stores(store) as stores, stores.database.reading() as tx:
        for each in all_webhooks(tx):
            left = backlog(tx, each.id)
            failure = left.last_failure or ""
            try:
                unsealed(stores.database, each)
            except WrongKeyError as error:
                failure = str(error)
            state = (str(left.waiting), str(left.given_up), failure)
            rows.append((each.id, each.host, ", ".join(each.kinds), *state))
    print_table(("ID", "Host", "Events", "Waiting", "Given up", "Last failure"), rows)


@webhook.command()
def retry(webhook_id: WebhookId, store: Store = None) -> None:
    """Post the events that have failed again now, those that were given up too."""
    from wheelwatch_services.store.webhooks import retry_failed

    with existing_stores(store) as stores, stores.database.writing() as tx:
        count = retry_failed(tx, _known(tx, webhook_id), stores.clock())
    say(f"Queued {counted(count, 'event')} again.")


@webhook.command()
def remove(webhook_id: WebhookId, store: Store = None) -> None:
    """Stop posting to a webhook, and drop what has not reached it."""
    from wheelwatch_services.store.webhooks import delete_webhook

    with existing_stores(store) as stores, stores.database.writing() as tx:
        delete_webhook(tx, _known(tx, webhook_id))
    say(f"Removed webhook {webhook_id}.")


def _known(tx: "Transaction", webhook_id: str) -> str:
    from wheelwatch_services.store.webhooks import all_webhooks

    if webhook_id not in {each.id for each in all_webhooks(tx)}:
        raise InputError(
            f"no webhook has the id {webhook_id[:40]!r}; see `wheelwatch webhook list`"
        )
    return webhook_id
