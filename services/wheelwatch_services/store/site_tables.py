"""The tables of the sites' health and of their models' versions."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from wheelwatch_services.store.tables import metadata

# Only each site's latest are kept.
checks = Table(
    "site_checks",
    metadata,
    Column("site_id", Text, primary_key=True),
    Column("passage_id", Text, primary_key=True),
    Column("passed_at_s", Double, nullable=False),
    # When it arrived, by our own clock. Null for a recording that shows nothing at all.
    Column("heard_at_s", Double),
    Column("measured", Boolean, nullable=False),
    Column("message", LargeBinary, nullable=False),
    Index("site_checks_in_order", "site_id", "passed_at_s", "passage_id"),
    Index("site_checks_by_arrival", "site_id", "heard_at_s"),
)

notices = Table(
    "site_notices",
    metadata,
    Column("id", Text, primary_key=True),
    Column("site_id", Text, nullable=False),
    Column("opened_at_s", Double, nullable=False),
    Column("cleared_at_s", Double),
    Column("message", LargeBinary, nullable=False),
    Index("site_notices_in_order", "site_id", "opened_at_s"),
    Index("site_notices_open", "site_id", "cleared_at_s"),
)

versions = Table(
    "site_versions",
    metadata,
    Column("site_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("model_id", Text, nullable=False),
    # These two are copied from the model, for readers without the archive.
    Column("state", Text, nullable=False),
    Column("silent_after_hours", Double),
    Column("origin", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("proposed_at_s", Double, nullable=False),
    Column("approved_at_s", Double),
    Column("approved_by", Text),
)
