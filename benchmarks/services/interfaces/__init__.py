"""gRPC, Kafka, the console and the commands, each on small and large inputs."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.services.interfaces import operating, streaming
from stack.servers.group import Servers


def rows(servers: Servers) -> Iterator[Row]:
    yield from streaming.rows(servers)
    yield from operating.rows()
