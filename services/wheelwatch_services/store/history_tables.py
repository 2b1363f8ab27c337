"""The tables of vehicles, readings and cases. Times are Unix time."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text, text

from wheelwatch_services.store.tables import metadata, row_number

# Its row is also the lock on a vehicle's readings, reports and cases.
vehicles = Table(
    "vehicles",
    metadata,
    Column("number", Text, primary_key=True),
    Column("axles", Integer),
    Column("vehicle_class", Text),
    Column("wheel_diameter_m", Double),
    Column("keeper", Text),
    Column("last_seen_at_s", Double),
    Index("vehicles_of_keeper", "keeper", "number"),
)

# Every consist that was ever given for a passage.
consists = Table(
    "consists",
    metadata,
    row_number(),
    Column("passage_id", Text, nullable=False, index=True),
    Column("site_id", Text, nullable=False),
    Column("given_at_s", Double, nullable=False),
    Column("given_by", Text, nullable=False),
    # One of these two is null.
    Column("message", LargeBinary),
    Column("fault", Text),
)

_ALERTING = text("alerting")
IS_MEASUREMENT = text("measured_place IS NOT NULL")
AT_SITES = ""
"""The series of all that the sites have seen of a vehicle."""

# A vehicle's readings of one passage lie together, so a train costs one page a vehicle.
readings = Table(
    "readings",
    metadata,
    Column("holder", Text, primary_key=True),
    # An onboard sensor reports far more often than sites do, so it has its place as its own series.
    Column("series", Text, primary_key=True),
    Column("measured_at_s", Double, primary_key=True),
    Column("passage_id", Text, primary_key=True),
    Column("place", Text, primary_key=True),
    Column("site_id", Text, nullable=False),
    Column("model_id", Text, nullable=False),
    Column("axle", Integer),
    Column("side", Text),
    Column("checked", Boolean, nullable=False),
    Column("alerting", Boolean, nullable=False),
    Column("length_m", Double),
    Column("limit_m", Double),
    # Null for a quiet wheel, of which the columns say all.
    Column("message", LargeBinary),
    Index(
        "alerting_readings",
        *("holder", "place", "measured_at_s", "passage_id", "series"),
        *("alerting", "length_m", "limit_m"),
        sqlite_where=_ALERTING,
        postgresql_where=_ALERTING,
    ),
    sqlite_with_rowid=False,
)

reports = Table(
    "workshop_reports",
    metadata,
    Column("id", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    # Only for a wheel that cannot be named.
    Column("place", Text),
    Column("at_s", Double, nullable=False),
    # The wheel whose flat it gives a length for, if it does.
    Column("measured_place", Text),
    Column("message", LargeBinary, nullable=False),
    Index("reports_of_holder", "holder", "at_s"),
    Index("measurements", "at_s", sqlite_where=IS_MEASUREMENT, postgresql_where=IS_MEASUREMENT),
)

cases = Table(
    "cases",
    metadata,
    Column("id", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("place", Text, nullable=False),
    Column("vehicle", Text),
    Column("state", Text, nullable=False),
    Column("level", Text, nullable=False),
    # Higher for the case that needs attention sooner. 0 once it is closed or merged.
    Column("priority", Integer, nullable=False),
    Column("opened_at_s", Double, nullable=False),
    Column("last_seen_at_s", Double, nullable=False),
    Column("due_at_s", Double, index=True),
    Column("message", LargeBinary, nullable=False),
    Index("cases_of_wheel", "holder", "place", "opened_at_s"),
    Index("cases_of_vehicle", "vehicle", "last_seen_at_s"),
    Index("cases_in_order", "priority", "last_seen_at_s", "id"),
)
