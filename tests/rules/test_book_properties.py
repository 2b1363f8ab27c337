"""Seeded properties of the rule engine, under books that nobody wrote by hand."""

import random
from contextlib import suppress

import tomli_w

from tests.cases.trains import finding
from tests.damage import damaged
from wheelwatch.records.errors import InputError
from wheelwatch.records.result import urgency
from wheelwatch.rules.books import parse_book, shipped_book
from wheelwatch.rules.judging import judge
from wheelwatch.rules.scope import Circumstances

CLASSES = ["wagon", "coach", "locomotive", "multiple_unit"]


def any_rule(choose, number):
    keys = {
        "flats": choose.randint(1, 3),
        "level": choose.choice(["watch", "repair", "stop"]),
        "wheel_diameter_mm": choose.choice(["> 840", "<= 840", ">= 630 and < 900"]),
        "temperature_c": choose.choice(["< -10", ">= -10", "> 0"]),
        "vehicle_classes": choose.sample(CLASSES, choose.randint(1, 2)),
        "max_speed_kmh": choose.choice([0, 10, 80]),
    }
    rule = {key: value for key, value in keys.items() if choose.random() < 0.4}
    limit = f"{choose.choice(['>', '>='])} {choose.randint(15, 70)}"
    return (
        rule
        | {"id": str(number), "length_mm": limit}
        | ({} if number else {"flats": 1, "level": "stop"})
    )


def cases():
    """Yield a book, all that could be known of a wheel, and the lengths of its flats."""
    for seed in range(150):
        choose = random.Random(seed)
        rules = [any_rule(choose, number) for number in range(choose.randint(1, 6))]
        head = {"format_version": 1, "name": "any", "version": "1", "source": "a test"}
        book = parse_book(tomli_w.dumps(head | {"rules": rules}))
        for _ in range(4):
            known = [choose.choice(each) for each in ([500, 630, 840, 900], [-20, -10, 5], CLASSES)]
            yield book, known, [choose.randint(10, 80) for _ in range(choose.randint(1, 4))]


def level(book, known, lengths_mm, **changes):
    wheel = finding(*sorted(lengths_mm, reverse=True), **changes)
    return urgency(judge(wheel, book, Circumstances(*known)).level)


def test_a_worse_wheel_or_less_knowledge_never_lowers_the_level():
    for book, known, lengths_mm in cases():
        worse = [
            level(book, known, [lengths_mm[0] + 7, *lengths_mm[1:]]),
            level(book, known, [*lengths_mm, 20]),
            level(book, known, lengths_mm, clipped=True),
            *(level(book, [*known[:n], None, *known[n + 1 :]], lengths_mm) for n in range(3)),
        ]
        assert min(worse) >= level(book, known, lengths_mm), (book.text, known, lengths_mm, worse)


def test_a_flat_over_every_limit_stops_the_train_under_any_book():
    for book, known, _ in cases():
        assert level(book, known, [71]) == urgency("stop"), (book.text, known)


def test_a_damaged_book_is_refused_or_can_judge():
    judged = 0
    for data in damaged(shipped_book("norway").text.encode(), 300):
        with suppress(InputError):
            book = parse_book(data.decode(errors="replace"))
            assert level(book, [], [501]) == urgency("stop")
            judged += 1
    assert judged
