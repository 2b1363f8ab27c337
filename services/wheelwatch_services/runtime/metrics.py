"""Every metric. Labels come from small fixed sets."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

READY = Gauge("wheelwatch_ready", "1 while /readyz answers 200, and otherwise 0.", ["service"])
RECORDS = Counter(
    "wheelwatch_records_total",
    "Records handled, by outcome: ok, dead_letter, or at ingest the cause of a refusal.",
    ["service", "outcome"],
)
ERRORS = Counter(
    "wheelwatch_errors_total",
    "Failures of a dependency, by kind: store or broker.",
    ["service", "kind"],
)
STAGE_SECONDS = Histogram(
    "wheelwatch_stage_seconds", "Time in the stage for one record.", ["service"], buckets=_SECONDS
)
PASSAGE_AGE_SECONDS = Histogram(
    "wheelwatch_passage_age_seconds",
    "Time from a passage's last byte at ingest to the end of this stage.",
    ["service"],
    buckets=_SECONDS,
)
LAG = Gauge(
    "wheelwatch_lag_records", "Records that the service's group has yet to commit.", ["service"]
)
STALLED_SECONDS = Gauge(
    "wheelwatch_stalled_seconds",
    "The longest that one partition has had records waiting and none committed.",
    ["service"],
)
EXPIRED = Counter(
    "wheelwatch_expired_records_total",
    "Records that Kafka deleted before the service had read them.",
    ["service"],
)
EVENTS = Counter(
    "wheelwatch_events_total",
    "Events published on the alert topic, by kind, by an alert's level or a result's status, and "
    "by whether they were late.",
    ["kind", "verdict", "late"],
)
ALARMED_PASSAGES = Counter(
    "wheelwatch_alarmed_passages_total", "Passages for which at least one alert was published."
)
CONSOLE_SECONDS = Histogram(
    "wheelwatch_console_request_seconds",
    "Time to answer a request to the console, by route and status.",
    ["route", "status"],
    buckets=_SECONDS,
)
OUTBOX = Gauge("wheelwatch_outbox_events", "Events that are recorded but not yet published.")
DEAD_LETTERS = Gauge("wheelwatch_dead_letters", "Dead letters neither replayed nor discarded.")
SITES = Gauge("wheelwatch_sites", "Sites, by health: ok, attention, silent or unknown.", ["health"])
CASES = Gauge("wheelwatch_cases", "Cases that are open or acknowledged.", ["level", "state"])
WEBHOOK_EVENTS = Gauge(
    "wheelwatch_webhook_events",
    "Events that have not reached a webhook, by state: waiting or given_up.",
    ["state"],
)
