import base64
import hmac
import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from stack.waiting import wait_until
from tests.cases.trains import (
    NOW,
    WAGON,
    passes,
    result_on,
)
from wheelwatch.records.errors import InputError
from wheelwatch_services.operations.timers import background
from wheelwatch_services.operations.webhooks import (
    RETRY_AFTER_S,
    add_webhook,
    deliver,
    queue_new_events,
)
from wheelwatch_services.store.webhooks import all_webhooks, backlog, retry_failed


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.heard.append((self.headers, body))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.send_header("location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.heard, server.statuses, server.url = (
            [],
            [],
            f"http://127.0.0.1:{server.server_port}/in",
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def post_due(database, receiver, after_s):
    """Return the types of the events that are posted at that time."""
    now, before = NOW + timedelta(seconds=after_s), len(receiver.heard)
    for webhook in queue_new_events(database, now):
        deliver(database, webhook, lambda: now)
    return [json.loads(body)["type"].split(".")[1] for _, body in receiver.heard[before:]]


def test_new_events_are_posted_with_a_standard_signature(database, receiver):
    passes(database, result_on(0, 30))
    secret = add_webhook(database, receiver.url, ["alert", "case"]).secret
    passes(database, result_on(1, 70))
    with background(database):
        wait_until(lambda: len(receiver.heard) >= 2, "the posts")
    (headers, body), (_, second) = receiver.heard[:2]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    alert = json.loads(body)["data"]
    assert (alert["level"], alert["wheel"]["vehicle"]) == ("LEVEL_STOP", WAGON.number)
    assert json.loads(second)["data"]["change"] == "CHANGE_ESCALATED"


def test_failed_event_is_retried_and_holds_up_no_other(database, receiver):
    add_webhook(database, receiver.url, ["alert", "case"])
    receiver.statuses += [500, 204, 307]
    passes(database, result_on(1, 70))
    posts = [post_due(database, receiver, after_s) for after_s in (0, 4, 5, 34, 35, 10**6)]
    assert posts == [["alert", "case"], [], ["alert"], [], ["alert"], []]
    assert len({headers["webhook-id"] for headers, _ in receiver.heard}) == 2


def test_event_is_given_up_in_the_end_and_can_be_sent_again(database, receiver):
    webhook = add_webhook(database, receiver.url, ["alert"])
    receiver.statuses += [503] * (len(RETRY_AFTER_S) + 1)
    passes(database, result_on(1, 70))
    assert sum(len(post_due(database, receiver, 10**5 * each)) for each in range(13)) == 11
    with database.writing() as tx:
        assert vars(backlog(tx, webhook.id)) == {
            "waiting": 0,
            "given_up": 1,
            "last_failure": "HTTP 503",
        }
        retry_failed(tx, webhook.id, NOW)
    assert post_due(database, receiver, 0) == ["alert"]


def test_webhook_must_be_encrypted_unless_it_is_local(database):
    for url in (
        "http://example.invalid/in",
        "ftp://localhost/",
        "localhost:80",
        "https://[",
        "https://a:b",
    ):
        with pytest.raises(InputError, match="https://"):
            add_webhook(database, url, ["alert"])


def test_database_holds_neither_the_secret_nor_a_token_in_the_url(database, receiver, monkeypatch):
    added = add_webhook(database, f"{receiver.url}?token=sesame", ["alert"])
    with database.reading() as tx:
        stored = str(all_webhooks(tx))
    assert added.secret.removeprefix("whsec_") not in stored
    assert "sesame" not in stored

    passes(database, result_on(1, 70))
    for other_key in (None, "another" * 5):
        with monkeypatch.context() as patch:
            patch.setattr(database, "webhook_key", other_key)
            with pytest.raises(InputError, match="WHEELWATCH_WEBHOOK_KEY"):
                post_due(database, receiver, 0)
    assert post_due(database, receiver, 0) == ["alert"]


def test_only_a_local_store_may_go_without_a_key(database, receiver, monkeypatch):
    monkeypatch.setattr(database, "webhook_key", None)
    if database.is_a_file:
        add_webhook(database, receiver.url, ["alert"])
        passes(database, result_on(1, 70))
        assert post_due(database, receiver, 0) == ["alert"]
    else:
        with pytest.raises(InputError, match="set WHEELWATCH_WEBHOOK_KEY"):
            add_webhook(database, receiver.url, ["alert"])
