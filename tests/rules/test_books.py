import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cases.trains import day, finding
from wheelwatch.records.errors import InputError
from wheelwatch.records.result import urgency
from wheelwatch.rules.books import parse_book, shipped_book, shipped_names
from wheelwatch.rules.growth import Size, forecast
from wheelwatch.rules.judging import judge
from wheelwatch.rules.scope import Circumstances

OWN = """
format_version = 1
name = "harbour"
version = 3
source = "Our instruction 12"
actions.watch = "Note it."

[[rules]]
id = "small-wagon"
length_mm = "> 45"
wheel_diameter_mm = ">= 630 and < 840"
vehicle_classes = ["wagon"]

[[rules]]
id = "large-coach"
length_mm = "> 36"
wheel_diameter_mm = ">= 840"
vehicle_classes = ["coach"]

[[rules]]
id = "slow"
length_mm = ">= 20"
temperature_c = "<= 0"
level = "repair"
action = "Run to the yard."
max_speed_kmh = 36
"""
BOOKS = {name: shipped_book(name) for name in shipped_names()} | {"own": parse_book(OWN)}

# The book, what is known, the number of flats, the longest that runs on, and the rule.
LIMITS = [
    ("gcu", (840.1, None, None), 1, 60, "flat"),
    ("norway", (900, -10, None), 1, 60, "large-wheel"),
    ("norway", (899.9, -10, None), 1, 40, "small-wheel"),
    ("norway", (900, -10.1, None), 1, 40, "large-wheel-cold"),
    ("norway", (899.9, -10.1, None), 1, 30, "small-wheel-cold"),
    ("canada-freight", (None, None, "wagon"), 1, 63.5, "one-flat"),
    ("canada-freight", (None, None, "wagon"), 2, 50.8, "two-adjoining"),
    ("us-locomotives", (None, None, "locomotive"), 1, 63.4, "one-flat"),
    ("us-locomotives", (None, None, "locomotive"), 2, 50.7, "two-adjoining"),
    ("india", (None, None, "wagon"), 1, 60, "wagon"),
    ("india", (None, None, "coach"), 1, 50, "coach-or-locomotive"),
    ("india", (None, None, "locomotive"), 1, 50, "coach-or-locomotive"),
    ("korea-urban", (None, None, None), 1, 75, "one-flat"),
    ("korea-urban", (None, None, None), 2, 49.9, "two-flats"),
    ("korea-urban", (None, None, None), 4, 24.9, "four-flats"),
    ("own", (630, 5, "wagon"), 1, 45, "small-wagon"),
]


def verdict(book, known, *lengths_mm, **changes):
    return judge(finding(*lengths_mm, **changes), BOOKS[book], Circumstances(*known))


@pytest.mark.parametrize(("book", "known", "flats", "longest_mm", "rule"), LIMITS)
def test_both_sides_of_each_limit(book, known, flats, longest_mm, rule):
    over_mm = longest_mm + 0.1
    within = verdict(book, known, *[over_mm] * (flats - 1), longest_mm)
    over = verdict(book, known, *[over_mm] * flats)
    assert (within.level, over.level, over.citation.rule) == ("repair", "stop", rule)
    assert not any("strictest" in each for each in over.citation.assumptions)


def test_one_flat_too_few_breaks_no_rule():
    assert verdict("korea-urban", (), 49.9, 49.9, 49.9).level == "repair"
    assert verdict("canada-freight", (), 63.5).level == "repair"


def test_every_shipped_rule_is_tested():
    shipped = {(name, r.id) for name in shipped_names() for r in BOOKS[name].contents.rules}
    assert shipped == {(each[0], each[-1]) for each in LIMITS if each[0] != "own"}


@pytest.mark.parametrize(
    ("book", "known", "limit_mm", "said"),
    [
        ("gcu", (None, None, None), 60, ["diameter is unknown"]),
        ("gcu", (840, None, None), 60, ["silent on a wheel of 840 mm"]),
        ("norway", (None, None, None), 30, ["diameter is unknown", "temperature is unknown"]),
        ("norway", (920, None, None), 40, ["temperature is unknown"]),
        ("norway", (None, 5, None), 40, ["diameter is unknown"]),
        ("india", (None, None, None), 50, ["class is unknown"]),
        ("india", (None, None, "multiple_unit"), 50, ["silent on the class multiple_unit"]),
        ("canada-freight", (None, None, "coach"), 63.5, ["silent on the class coach"]),
        # It could be a coach, and the book is silent on a coach with such a wheel.
        ("own", (700, 5, None), 36, ["silent on a wheel of 700 mm", "class is unknown"]),
    ],
)
def test_unknown_or_uncovered_input_gets_the_strictest_limit_and_says_so(
    book, known, limit_mm, said
):
    assert verdict(book, known, limit_mm).level == "repair"
    over = verdict(book, known, limit_mm + 0.1)
    assert (over.level, over.limit_m) == ("stop", limit_mm / 1000)
    assert all(part in text for part, text in zip(said, over.citation.assumptions, strict=True))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(BOOKS)),
    st.tuples(
        st.sampled_from([500, 630, 840, 899, 900]),
        st.sampled_from([-20, -10, 0, 9]),
        st.sampled_from(["wagon", "coach", "locomotive", "multiple_unit"]),
    ),
    st.sets(st.integers(0, 2)),
    st.lists(st.integers(10, 80), min_size=1, max_size=4),
)
def test_knowing_less_never_lowers_the_level(book, known, forgotten, lengths_mm):
    less = [None if index in forgotten else each for index, each in enumerate(known)]
    levels = [verdict(book, each, *sorted(lengths_mm)[::-1]).level for each in (known, less)]
    assert urgency(levels[0]) <= urgency(levels[1])


def test_rule_gives_its_level_action_and_speed():
    slow, mild = verdict("own", (700, 0, "wagon"), 20), verdict("own", (700, 0.1, "wagon"), 20)
    assert (slow.level, slow.action, slow.max_speed_m_s, slow.limit_m) == (
        "repair",
        "Run to the yard.",
        10,
        0.045,
    )
    assert (mild.level, mild.action, mild.max_speed_m_s) == ("watch", "Note it.", None)
    assert verdict("norway", (920, 5, None), 61).max_speed_m_s * 3.6 == pytest.approx(10)


@pytest.mark.parametrize(
    ("length_mm", "clipped", "words"),
    [
        (70, False, "So is all of the interval"),
        (62, False, "interval reaches below the limit"),
        (58, False, "interval passes the limit"),
        (58, True, "upper end of the interval decides"),
        (30, False, "under two thirds of the limit, > 60 mm. The interval stays within"),
    ],
)
def test_citation_says_how_the_interval_was_used(length_mm, clipped, words):
    assert words in verdict("gcu", (920,), length_mm, clipped=clipped).citation.basis


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"> 45"', "45", "rules 1 length_mm: '45' is not like"),
        ('"> 45"', '"< 45"', "not a limit"),
        ('"> 45"', '"> 0.045"', "not a limit of 1 to 500 mm"),
        (">= 630 and < 840", "< 630 and > 840", "not a range"),
        (">= 630 and < 840", ">= 0.63", "not a wheel's diameter in mm"),
        ("version = 3", "version = " + "9" * 5000, "not valid TOML"),
        ("temperature_c", "temperature", "rules 3 temperature: is no key"),
        ('"large-coach"', '"slow"', "same id"),
        ("vehicle_classes =", "flats = 2\nvehicle_classes =", "no rule stops a train for one flat"),
        ("format_version = 1", "format_version = 2", "format_version"),
        ("[[rules]]", "[[rules]", "not valid TOML"),
    ],
    ids=lambda text: str(text)[:30],
)
def test_mistake_in_a_book_is_named(old, new, cause):
    with pytest.raises(InputError, match=cause):
        parse_book(OWN.replace(old, new))


def test_book_as_people_type_it_is_the_same_book():
    typed = OWN
    for old, new in {
        "[[rules]]": "[[Rules]]",
        "length_mm": "Length-mm",
        '"> 45"': '" >45,0 mm"',
        ">= 630 and": "\u2265 630 mm  AND",
        '["wagon"]': '"Wagon"',
        '"<= 0"': '"<= 0 °C"',
        '= "repair"': '=\xa0"REPAIR"',
    }.items():
        typed = typed.replace(old, new)
    assert parse_book(typed).contents == BOOKS["own"].contents


def forecast_of(*lengths_mm):
    return forecast([Size(day(days), each / 1000, 0.06) for days, each in enumerate(lengths_mm)])


def test_forecast_gives_a_date_only_for_growth():
    growing = forecast_of(30.2, 30.7, 32.4, 33, 33.6, 35.3, 35.8)
    assert growing.earliest_at < growing.reaches_limit_at
    assert abs(growing.reaches_limit_at - day(30)).total_seconds() < 2 * 86_400
    assert forecast_of(30, 33, 29, 32, 30, 33).reaches_limit_at is None
    assert forecast_of(30, 30, 30, 30).reaches_limit_at is None
    assert forecast_of(62, 62, 62, 62).reaches_limit_at == day(3)
    assert forecast_of(30, 35, 40) is None
