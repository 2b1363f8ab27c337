"""Backups made as docs/backup.md says, and what follows a restore while Kafka has moved on."""

import os
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np
import pytest
from confluent_kafka import Consumer, TopicPartition
from sqlalchemy import select

from stack.network import Network
from stack.servers.group import Servers
from stack.waiting import wait_until
from tests.cases.test_onboard_cases import conicity, flat, reports
from tests.cases.trains import CONSIST, NOW, all_cases, day, finding, passes, repair, result_on
from wheelwatch.records.consist import Consist
from wheelwatch.records.errors import InputError
from wheelwatch.records.recording import Recording
from wheelwatch.rules.books import parse_book, shipped_book
from wheelwatch_services.alerter import catching_up, relay
from wheelwatch_services.alerter.events import cloud_event, event_in
from wheelwatch_services.alerter.transactions import EventWriter
from wheelwatch_services.operations.cases import acknowledge, close_case, escalate_overdue
from wheelwatch_services.operations.passages import record_result, set_consist
from wheelwatch_services.operations.recovery import take_back
from wheelwatch_services.operations.workshop import file_reports
from wheelwatch_services.runtime import metrics
from wheelwatch_services.runtime.clients import consumer_config
from wheelwatch_services.runtime.health import Health
from wheelwatch_services.runtime.lifetime import Lifetime
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.runtime.topics import RESULTS
from wheelwatch_services.store.history_tables import cases, readings, vehicles
from wheelwatch_services.store.outbox import count_after, events_after, feed_after, feed_end
from wheelwatch_services.store.stores import DATABASE_FILE, Stores
from wheelwatch_services.store.tables import results

RECORDING = Recording(10_000.0, {"a1": np.arange(1000, dtype=np.float32)})


def history(database):
    judged = [each for each in results.c if each.name != "judged_at_s"]
    with database.transaction() as connection:
        queries = (select(*judged), select(readings), select(cases), select(vehicles))
        return [set(connection.execute(query)) for query in queries]


def on_the_topic(database, after=0):
    """Number the new events, and return them as a consumer decodes them."""
    events = []
    while batch := events_after(database, events[-1].number if events else after):
        events += batch
    return [event_in(cloud_event(each, 0, Settings())) for each in events]


def back_up_folder(store, backup):
    backup.mkdir()
    with closing(sqlite3.connect(store / DATABASE_FILE)) as connection:
        connection.execute("VACUUM INTO ?", (str(backup / DATABASE_FILE),))
    shutil.copytree(store / "archive", backup / "archive")


@pytest.fixture
def folders(tmp_path):
    """A live store, and a function that backs it up and opens the copy."""
    live, copy = (Stores.in_folder(tmp_path / "live"), [])
    live.archive.check()

    def back_up():
        live.database.check()
        back_up_folder(tmp_path / "live", tmp_path / "backup")
        copy.append(Stores.in_folder(tmp_path / "backup"))
        return copy[0]

    yield live, back_up
    for stores in (live, *copy):
        stores.close()


def act_at_random(database, rng):
    days, length_mm = rng.randrange(400) / 10, rng.choice((25, 45, 70))
    result = result_on(days, finding(length_mm, axle=rng.choice((1, 3))))
    unclosed = [each for each in all_cases(database) if each.state != "closed"]
    case_id = rng.choice(unclosed).id if unclosed else "none"
    earlier = [each.subject for each in database.events() if each.kind == "result"] or ["none"]
    turned = Consist(CONSIST.vehicles[::-1])
    actions = (
        lambda: passes(database, result),
        lambda: passes(database, result, consist=None),
        lambda: passes(database, result_on(days)),
        lambda: passes(database, result_on(days, status="not_measured")),
        lambda: set_consist(database, rng.choice(earlier), rng.choice((CONSIST, turned)), now=NOW),
        lambda: reports(database, days, flat(length_mm), conicity("watch")),
        lambda: acknowledge(database, case_id, "Kari", now=NOW),
        lambda: close_case(database, case_id, "Kari", now=day(days)),
        lambda: escalate_overdue(database, day(101 + days)),
    )
    with suppress(InputError):
        rng.choice(actions)()


@pytest.mark.parametrize("seed", range(3))
def test_backup_and_the_events_since_give_the_same_history_and_cases(folders, seed):
    (live, back_up), rng = folders, random.Random(seed)
    archived = live.archive.put_recording(RECORDING)
    for step in range(40):
        act_at_random(live.database, rng)
        if step == 10:
            known = len(on_the_topic(live.database))
        if step == 15:
            restored, at_backup = back_up(), history(live.database)
    assert history(restored.database) == at_backup
    assert restored.archive.recording(archived).channels["a1"][-1] == 999

    events = on_the_topic(live.database, known)
    for start in range(0, len(events), 7):
        # Twice, as when two alerters start together.
        for _ in range(2):
            take_back(restored.database, events[start : start + 7], events[-1].number, NOW)
    assert history(restored.database) == history(live.database) != at_backup
    assert on_the_topic(restored.database) == on_the_topic(live.database)


def test_what_was_done_between_the_restore_and_the_catching_up_is_kept(folders):
    live, back_up = folders
    passes(live.database, result_on(1, 45))
    restored, (case,) = back_up().database, all_cases(live.database)
    for days in (2, 3, 4):
        passes(live.database, result_on(days, 45))
    passes(restored, result_on(5, 70))
    acknowledge(restored, case.id, "Kari", now=NOW)

    events = on_the_topic(live.database)
    take_back(restored, events, len(events), NOW)
    (case,) = all_cases(restored)
    assert (case.level, case.state, case.sightings) == ("stop", "acknowledged", 5)
    told = [
        each.event.record().case for each in on_the_topic(restored) if each.event.kind == "case"
    ]
    assert told[-1] == case
    assert case.revision > max(each.revision for each in told[:-1])


def test_without_kafka_no_id_and_no_place_in_the_feed_is_used_again(folders):
    live, back_up = folders
    first = passes(live.database, result_on(1, 45), consist=None)
    restored, shared = back_up().database, {each.event_id for each in live.database.events()}
    set_consist(live.database, first.passage_id, CONSIST, now=NOW)
    passes(live.database, result_on(2, 45))
    readers_place, seen = feed_end(live.database), {e.event_id for e in live.database.events()}

    set_consist(restored, first.passage_id, Consist(CONSIST.vehicles[::-1]), now=NOW)
    passes(restored, result_on(3, 70))
    news = {each.event.event_id for each in feed_after(restored, readers_place)} - seen
    assert len(news) == len(restored.events()) - len(shared) > 0


def test_passage_judged_by_a_book_that_the_backup_lacks_can_still_be_handled(folders):
    live, back_up = folders
    restored, book = back_up().database, parse_book(f"{shipped_book().text}\n# Ours.")
    result = passes(live.database, result_on(1, 70), consist=None, rule_book=book)
    take_back(restored, on_the_topic(live.database), 3, NOW)
    record_result(restored, result_on(1, 70), now=NOW)
    assert (count_after(restored, 3), history(restored)) == (0, history(live.database))
    assert set_consist(restored, result.passage_id, CONSIST, now=NOW).alerts[0].vehicle


def test_events_are_found_on_a_long_topic_and_expired_ones_are_reported(
    kafka, folders, tmp_path, monkeypatch
):
    monkeypatch.setattr(catching_up, "_EVENTS_A_TRANSACTION", 2)
    monkeypatch.setattr(catching_up, "_TRANSACTIONS_A_STEP", 3)
    live, back_up = folders
    for days in range(18):
        passes(live.database, result_on(days))
        if days == 7:
            on_the_topic(live.database)
            restored = back_up().database
    expired = metrics.EXPIRED.labels("alerter")._value
    with closing(Network(Servers(kafka), tmp_path / "network", partitions=1)) as network:
        before = expired.get()
        EventWriter(network.settings).publish(
            [each for each in events_after(live.database, 0) if each.number != 9]
        )
        wait_until(lambda: network.read(), "the commit to show")
        steps = [catching_up.catch_up(restored, network.settings, 18) for _ in range(3)]
    assert (steps, expired.get() - before) == ([True, True, False], 1)
    assert [each.number for each in on_the_topic(restored)] == [*range(1, 9), *range(10, 19)]


def test_relay_repeats_the_end_of_a_lost_topic_and_notices_a_database_that_went_back(
    kafka, folders, tmp_path, monkeypatch
):
    def relay_all(database):
        running = relay.Relay(database, Lifetime("alerter", settings, Health(settings)))
        running.set_role(leads=True)
        running.close()

    monkeypatch.setattr(relay, "_REPEATED_ON_A_NEW_TOPIC", 2)
    live, back_up = folders
    for days in range(5):
        passes(live.database, result_on(days))
    on_the_topic(live.database)
    restored = back_up().database
    passes(live.database, result_on(5))
    passes(restored, result_on(6))
    with closing(Network(Servers(kafka), tmp_path / "network", partitions=1)) as network:
        settings = network.settings
        relay_all(live.database)
        relay_all(restored)
        events = wait_until(lambda: len(found := network.read()) >= 4 and found, "the commit")
    assert [event_in(each) for each in events] == on_the_topic(restored)[3:]
    assert [each.key.decode() for each in events] == [result_on(n).passage_id for n in (3, 4, 5, 6)]


def test_network_goes_on_from_a_dump_with_nothing_lost_or_published_twice(
    kafka, postgres, s3, s3_url, program, tmp_path
):
    def run(name, *arguments):
        subprocess.run([program(name), *arguments], env=os.environ | rclone, check=True)

    def send(*results):
        for result in results:
            network.publisher.publish(result, network.stores, time.time())
        network.listener.wait_for([each.passage_id for each in results])
        network.drain(["alerter"])

    rclone = {
        "RCLONE_CONFIG": os.devnull,
        "RCLONE_S3_PROVIDER": "Other",
        "RCLONE_S3_ENDPOINT": s3.environment.get("AWS_ENDPOINT", ""),
        "RCLONE_S3_ACCESS_KEY_ID": s3.environment["AWS_ACCESS_KEY_ID"],
        "RCLONE_S3_SECRET_ACCESS_KEY": s3.environment["AWS_SECRET_ACCESS_KEY"],
    }
    quick = {"partitions": 2, "commit_interval_s": 0.1, "check_interval_s": 0.2}
    with closing(Network(Servers(kafka, postgres, s3), tmp_path, **quick)) as network:
        database, url = network.stores.database, network.environment["WHEELWATCH_DATABASE_URL"]
        archived = network.stores.archive.put_recording(RECORDING)
        before, after, unpublished, new = (result_on(days, 45) for days in (1, 2, 8, 9))
        for result in (before, after):
            set_consist(database, result.passage_id, CONSIST, site_id="north")
        network.start(["alerter"])
        send(before)

        dump, at_backup = tmp_path / "wheelwatch.dump", history(database)
        run("pg_dump", "--format=custom", f"--file={dump}", url)
        run("rclone", "copy", network.settings.archive.replace("s3://", ":s3:"), tmp_path / "copy")

        send(after, replace(result_on(3, 70), site_id="south"))
        acknowledge(database, all_cases(database)[1].id, "Kari")
        file_reports(database, [repair(5)])
        wait_until(lambda: len(network.read()) == len(database.events()) == 11, "the events")
        assert network.stop(network.services) == [0]
        # This one is committed, and then lost with the outbox.
        network.publisher.publish(unpublished, network.stores, time.time())
        commit_all_results(network)

        empty = postgres.new_database()
        options = (
            "--single-transaction",
            "--no-owner",
            f"--dbname={empty}",
        )
        run("pg_restore", *options, dump)
        run("rclone", "copy", tmp_path / "copy", s3_url.replace("s3://", ":s3:"))
        with closing(Stores(s3_url, empty)) as restored:
            restored.database.check_schema()
            assert history(restored.database) == at_backup
            assert restored.archive.recording(archived).channels["a1"][-1] == 999

            (alerter,) = network.start(["alerter"], database_url=empty, archive=s3_url)
            send(new)
            network.listener.wait_for([unpublished.passage_id])
            recovered = history(restored.database)
            assert all(map(set.issubset, history(database), recovered))
            assert [each.state for each in all_cases(restored.database)] == [
                *("closed", "acknowledged", "open", "open")
            ]
            events = [event_in(each) for each in network.read()]
            assert [each.number for each in events] == list(range(1, 18))
            assert len({each.event.event_id for each in events}) == 17
            assert "3 results behind" in alerter.log()


def commit_all_results(network):
    ends, name = network.cluster.end_offsets(RESULTS, [0, 1]), RESULTS.name(network.settings)
    with closing(Consumer(consumer_config(network.settings, "alerter"))) as consumer:
        offsets = [TopicPartition(name, *each) for each in ends.items()]
        consumer.commit(offsets=offsets, asynchronous=False)
