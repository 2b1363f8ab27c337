"""Records that a stage could not use. Each keeps its bytes; headers give its origin and cause."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from wheelwatch.records.errors import InputError
from wheelwatch.records.ids import content_id
from wheelwatch.records.result import Result
from wheelwatch.records.stages import Passage
from wheelwatch_services.runtime.cluster import Cluster
from wheelwatch_services.runtime.envelope import (
    OWN_HEADERS,
    Envelope,
    Received,
    fitted,
    passage_of,
)
from wheelwatch_services.runtime.publisher import Publisher
from wheelwatch_services.runtime.reading import read_topic
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.runtime.topics import CARRYING, DEAD_LETTERS, LARGE_PASSAGES
from wheelwatch_services.store.stores import Stores

_LONGEST_CAUSE = 2000
_LONGEST_NAME = 256
_SETTLED = "dead-settled"


@dataclass(frozen=True)
class DeadLetter:
    id: str
    time: datetime
    service: str
    cause: str
    original: Envelope


def dead_letter(
    received: Received, service: str, cause: str, settings: Settings, stores: Stores
) -> Envelope:
    """Return a message that the broker will take, however large the record's parts are."""
    kept = {
        name: each[:_LONGEST_NAME] for name, each in received.headers.items() if name in OWN_HEADERS
    }
    origin = {
        "id": content_id(received.topic, received.partition, received.offset)[:12],
        "service": service,
        "cause": cause[:_LONGEST_CAUSE],
        "topic": received.topic,
        "partition": str(received.partition),
        "offset": str(received.offset),
    }
    headers = kept | {
        f"dead-{name}": each.encode(errors="replace") for name, each in origin.items()
    }
    key = received.key and received.key[:_LONGEST_NAME]
    return fitted(Envelope(DEAD_LETTERS.name(settings), key, received.value, headers), stores)


def not_measured(record: Any, cause: str, stores: Stores) -> Result | None:
    """Return the result for a dead letter's passage, or None if the letter is that result.

    It skips the stages, because any of them may be the one that fails.
    """
    source: Result | Passage
    if isinstance(record, Result):
        if record.status == "not_measured":
            return None
        passage_id, source, learned = record.passage_id, record, record.model_learned
    else:
        passage = passage_of(record)
        passage_id, source, learned = passage.id, passage, False
        with suppress(InputError):
            learned = stores.archive.model(passage.model_id).learning is not None
    return Result(
        passage_id=passage_id,
        recording_name=source.recording_name,
        site_id=source.site_id,
        model_id=source.model_id,
        model_learned=learned,
        status="not_measured",
        reason=cause[:_LONGEST_CAUSE],
        started_at=source.started_at,
    )


def waiting_letters(settings: Settings) -> list[DeadLetter]:
    """Return those that have been neither replayed nor discarded, oldest first, each once."""
    letters: dict[str, DeadLetter] = {}
    for message in read_topic(DEAD_LETTERS, settings):
        letters.pop(_settled_by(message), None)
        if letter := _letter_in(message):
            letters[letter.id] = letter
    return list(letters.values())


class LetterCount:
    """Counts the waiting letters, and reads each message only once."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._cluster = settings, Cluster(settings)
        self._offsets: dict[str, int] = {}
        self._next_offset = 0

    def __call__(self) -> int:
        first = self._cluster.first_offsets(DEAD_LETTERS, [0])[0]
        start = max(self._next_offset, first)
        if self._cluster.end_offsets(DEAD_LETTERS, [0])[0] > start:
            for message in read_topic(DEAD_LETTERS, self._settings, start):
                self._offsets.pop(_settled_by(message), None)
                if letter := _letter_in(message):
                    self._offsets[letter.id] = message.offset
                self._next_offset = message.offset + 1
        self._offsets = {id_: offset for id_, offset in self._offsets.items() if offset >= first}
        return len(self._offsets)


def _settled_by(message: Received) -> str:
    return message.headers.get(_SETTLED, b"").decode(errors="replace")


def _letter_in(message: Received) -> DeadLetter | None:
    text = {name: each.decode(errors="replace") for name, each in message.headers.items()}
    if not {"dead-id", "dead-service", "dead-cause", "dead-topic"} <= text.keys():
        return None
    kept = {name: each for name, each in message.headers.items() if name in OWN_HEADERS}
    return DeadLetter(
        text["dead-id"],
        datetime.fromtimestamp(message.written_at_s, UTC),
        text["dead-service"],
        text["dead-cause"],
        Envelope(text["dead-topic"], message.key, message.value, kept),
    )


def replay(letter: DeadLetter, publisher: Publisher, settings: Settings) -> None:
    """Put the record back on its topic. If it fails again, it becomes a new dead letter."""
    inputs = {topic.name(settings) for topic in (*CARRYING.values(), LARGE_PASSAGES)}
    if letter.original.topic not in inputs:
        raise InputError(f"dead letter {letter.id} does not come from a stage's topic")
    publisher.send(letter.original)
    discard(letter, publisher, settings)


def discard(letter: DeadLetter, publisher: Publisher, settings: Settings) -> None:
    """Take the letter off the list. Its bytes stay on the topic until they expire."""
    done = {_SETTLED: letter.id.encode()}
    publisher.send(Envelope(DEAD_LETTERS.name(settings), letter.original.key, None, done))
