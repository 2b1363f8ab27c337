"""Every module that defines tables, so that a new database gets them all."""

from wheelwatch_services.store import (
    history_tables,
    positions,
    site_tables,
    tables,
    token_table,
    webhooks,
)

MODULES = (history_tables, positions, site_tables, tables, webhooks, token_table)
metadata = tables.metadata
