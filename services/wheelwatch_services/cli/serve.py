"""`wheelwatch serve`, and the `topics` and `migrate` that prepare for it."""

from contextlib import closing
from enum import StrEnum
from typing import Annotated

import typer

from wheelwatch_services.cli.terminal import say


class Service(StrEnum):
    INGEST = "ingest"
    FEATURE_EXTRACTOR = "feature-extractor"
    LARGE_FEATURE_EXTRACTOR = "large-feature-extractor"
    FUSION = "fusion"
    DETECTOR = "detector"
    CLASSIFIER = "classifier"
    ALERTER = "alerter"


def serve(service: Annotated[Service, typer.Argument(help="The stage to run.")]) -> None:
    """Run one stage as a service on Kafka, set up by WHEELWATCH_* variables."""
    from wheelwatch_services.runtime.settings import Settings, from_environment

    settings = from_environment(Settings)
    # Each service imports only what it runs.
    if service is Service.INGEST:
        from wheelwatch_services.ingest.service import serve as serve_ingest

        serve_ingest(settings)
    elif service is Service.ALERTER:
        from wheelwatch_services.alerter.service import serve as serve_alerter

        serve_alerter(settings)
    else:
        from wheelwatch_services.runtime.faust_host import serve_stage
        from wheelwatch_services.runtime.topics import CARRYING, LARGE_PASSAGES
        from wheelwatch_services.topology import STAGES

        large = service is Service.LARGE_FEATURE_EXTRACTOR
        name = Service.FEATURE_EXTRACTOR if large else service
        stage = next(each for each in STAGES if each.name == name)
        topic = LARGE_PASSAGES if large else CARRYING[stage.consumes]
        serve_stage(service.value, stage.consumes, stage.run, topic, settings)


def topics() -> None:
    """Create the Kafka topics that are missing."""
    from wheelwatch_services.runtime.cluster import Cluster
    from wheelwatch_services.runtime.settings import Settings, from_environment
    from wheelwatch_services.runtime.topics import TOPICS

    settings = from_environment(Settings)
    created = Cluster(settings).create_topics()
    for topic in TOPICS:
        say(f"{topic.name(settings)}: {'created' if topic in created else 'already there'}")


def migrate() -> None:
    """Create the database's tables, or check that they suit this release."""
    from wheelwatch_services.runtime.settings import Settings, from_environment
    from wheelwatch_services.store.tables import SCHEMA_VERSION

    with closing(from_environment(Settings).stores()) as stores:
        stores.database.check_schema()
        say(f"{stores.name}: the database is at schema version {SCHEMA_VERSION}.")
