"""How far into Kafka's topics this database's contents go, which a backup then records too."""

from sqlalchemy import BigInteger, Column, Integer, Table, Text, select

from wheelwatch_services.store.tables import metadata
from wheelwatch_services.store.transaction import Transaction

positions = Table(
    "topic_positions",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("partition", Integer, primary_key=True, autoincrement=False),
    Column("position", BigInteger, nullable=False),
)


def saved_positions(tx: Transaction, topic: str) -> dict[int, int]:
    query = select(positions.c.partition, positions.c.position).filter_by(topic=topic)
    return {row.partition: row.position for row in tx.connection.execute(query)}


def save_position(tx: Transaction, topic: str, partition: int, position: int) -> None:
    tx.upsert(positions, [{"topic": topic, "partition": partition, "position": position}])
