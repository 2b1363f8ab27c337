"""Each passage's results, as they were last judged. The outbox keeps the earlier judgements."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import Select, bindparam, select

from wheelwatch.records.result import Result
from wheelwatch.wire.codec import decode, encode
from wheelwatch_services.store.tables import results
from wheelwatch_services.store.times import from_unix, within
from wheelwatch_services.store.transaction import Transaction

_rows = results.c
_ALL = select(_rows.message, _rows.passed_at_s, _rows.revision, _rows.pruned)
_OF_PASSAGE = _ALL.where(_rows.passage_id == bindparam("passage_id")).order_by(
    _rows.judged_at_s, _rows.model_id
)


@dataclass(frozen=True)
class StoredResult:
    result: Result
    passed_at: datetime
    revision: int = 0
    pruned: bool = False
    """Its recording has been deleted."""


def results_of(tx: Transaction, passage_id: str) -> list[StoredResult]:
    """Return one result for each model that judged the passage, the latest last."""
    return _read(tx, _OF_PASSAGE, passage_id=passage_id)


def newest_results(
    tx: Transaction,
    limit: int,
    site_id: str | None = None,
    status: str | None = None,
    since: datetime | None = None,
    before: datetime | None = None,
    with_recording: bool = False,
) -> list[StoredResult]:
    query = _ALL.where(*within(_rows.passed_at_s, since, before))
    if site_id is not None:
        query = query.where(_rows.site_id == site_id)
    if status is not None:
        query = query.where(_rows.status == status)
    if with_recording:
        query = query.where(~_rows.pruned, _rows.recording_sha256 != "")
    return _read(tx, query.order_by(_rows.passed_at_s.desc()).limit(limit))


def put_result(tx: Transaction, stored: StoredResult, now: datetime) -> bytes:
    """Store the result, and return it encoded."""
    result, message = stored.result, encode(stored.result)
    row = {
        "passage_id": result.passage_id,
        "model_id": result.model_id,
        "site_id": result.site_id,
        "passed_at_s": stored.passed_at.timestamp(),
        "judged_at_s": now.timestamp(),
        "status": result.status,
        "revision": stored.revision,
        "recording_sha256": result.recording_sha256,
        "pruned": stored.pruned,
        "message": message,
    }
    tx.upsert(results, [row])
    return message


# A train's page and each of its signals read the same result, which can be long.
@lru_cache(4)
def _decoded(message: bytes) -> Result:
    return decode(Result, message)


def _read(tx: Transaction, query: Select[*tuple[Any, ...]], **values: str) -> list[StoredResult]:
    return [
        StoredResult(_decoded(message), from_unix(passed_at_s), revision, pruned)
        for message, passed_at_s, revision, pruned in tx.connection.execute(query, values)
    ]
