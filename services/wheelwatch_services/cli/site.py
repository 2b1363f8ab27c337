"""`wheelwatch site`: the group of commands, and those for credentials."""

from datetime import timedelta
from typing import Annotated

import typer

from wheelwatch_services.cli import site_health, site_models
from wheelwatch_services.cli.acting import existing_stores
from wheelwatch_services.cli.listing import print_table, utc_minute, validity
from wheelwatch_services.cli.options import Store
from wheelwatch_services.cli.site_options import SiteId
from wheelwatch_services.cli.terminal import say

site = typer.Typer(
    no_args_is_help=True, help="Commission sites, and manage their models and credentials."
)
site.command("list")(site_health.list_sites)
for command in (
    site_health.show,
    site_models.add,
    site_models.learn,
    site_models.calibrate,
    site_models.approve,
    site_models.promote,
    site_models.demote,
    site_models.revert,
    site_models.models,
):
    site.command()(command)


@site.command()
def issue(site_id: SiteId, store: Store = None) -> None:
    """Print a new credential for a site. Its others stay valid."""
    from wheelwatch_services.store.credentials import issue_credential

    with existing_stores(store) as stores:
        print(issue_credential(stores.database, site_id))
    say("Keep this credential: it cannot be shown again.")


@site.command()
def rotate(
    site_id: SiteId,
    overlap_hours: Annotated[
        float, typer.Option(min=0, max=24 * 366, help="How long the earlier ones stay valid.")
    ] = 24 * 7,
    store: Store = None,
) -> None:
    """Print a new credential for a site, and let its others expire."""
    from wheelwatch_services.store.credentials import rotate_credential

    with existing_stores(store) as stores:
        print(rotate_credential(stores.database, site_id, timedelta(hours=overlap_hours)))
    say(
        "Keep this credential: it cannot be shown again. "
        f"The earlier ones expire within {overlap_hours:g} hours."
    )


@site.command()
def revoke(
    credential_id: Annotated[
        str, typer.Argument(metavar="ID", help="As `wheelwatch site credentials` shows it.")
    ],
    store: Store = None,
) -> None:
    """Refuse a credential from its next upload on."""
    from wheelwatch_services.store.credentials import revoke_credential

    with existing_stores(store) as stores:
        revoke_credential(stores.database, credential_id)
    say(f"Credential {credential_id} is revoked.")


@site.command()
def credentials(site_id: SiteId, store: Store = None) -> None:
    """Show a site's credentials, without their secrets."""
    from wheelwatch_services.operations.site_versions import live_model
    from wheelwatch_services.store.credentials import list_credentials

    with existing_stores(store) as stores:
        live_model(site_id, stores)
        issued = list_credentials(stores.database, site_id)
    print_table(
        ("Id", "Issued", "State"),
        [
            (each.id, utc_minute(each.issued_at), validity(each.expires_at, each.revoked_at))
            for each in issued
        ],
    )
