# Prometheus rules. They use wheelwatch's own labels, and `namespace` where the scrape adds one.
groups:
  - name: wheelwatch-pipeline
    rules:
      - alert: WheelwatchGone
        expr: absent(wheelwatch_ready)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No wheelwatch service answers Prometheus.
          runbook_url: docs/runbook.md#service-down

      # A service that is gone has no series, so each is named beside one that is still there.
      - alert: WheelwatchServiceDown
        expr: |
          (
            label_replace(group by (namespace) (wheelwatch_ready), "service", "ingest", "", "")
            or label_replace(group by (namespace) (wheelwatch_ready), "service", "feature-extractor", "", "")
            or label_replace(group by (namespace) (wheelwatch_ready), "service", "large-feature-extractor", "", "")
            or label_replace(group by (namespace) (wheelwatch_ready), "service", "fusion", "", "")
            or label_replace(group by (namespace) (wheelwatch_ready), "service", "detector", "", "")
            or label_replace(group by (namespace) (wheelwatch_ready), "service", "classifier", "", "")
            or label_replace(group by (namespace) (wheelwatch_ready), "service", "alerter", "", "")
            or label_replace(group by (namespace) (wheelwatch_ready), "service", "console", "", "")
          )
          unless on (namespace, service) wheelwatch_ready == 1
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.service }} is ready.
          runbook_url: docs/runbook.md#service-down

      # The second part is for a worker that keeps restarting, and so never times a long stall.
      - alert: WheelwatchServiceStalled
        expr: |
          max by (namespace, service) (wheelwatch_stalled_seconds) > 300
          or (
            max by (namespace, service) (min_over_time(wheelwatch_lag_records[5m])) > 0
            and max by (namespace, service) (max_over_time(wheelwatch_lag_records[5m] offset 5m)) > 0
            unless sum by (namespace, service) (increase(wheelwatch_records_total[5m])) > 0
          )
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Records have waited over 5 minutes for {{ $labels.service }}.
          runbook_url: docs/runbook.md#stalled-pipeline

      # This needs no lag, which a service that is gone does not export.
      - alert: WheelwatchPipelineStalled
        expr: |
          sum by (namespace) (increase(wheelwatch_records_total{service="ingest", outcome="ok"}[5m] offset 5m)) > 0
          unless sum by (namespace) (increase(wheelwatch_records_total{service="alerter"}[11m])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Passages come in, and none reaches the alerter.
          runbook_url: docs/runbook.md#stalled-pipeline

      - alert: WheelwatchPipelineSlow
        expr: |
          histogram_quantile(0.5, sum by (namespace, le) (rate(wheelwatch_passage_age_seconds_bucket{service="alerter"}[5m]))) > 30
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Most passages take over 30 s from upload to verdict.
          runbook_url: docs/runbook.md#late-alerts

      # A count can rise before its process is first scraped, which `increase` would not see.
      - alert: WheelwatchLateAlerts
        expr: |
          sum by (namespace) (
            increase(wheelwatch_events_total{kind="alert", verdict=~"stop|repair", late="true"}[15m]) > 0
            or (
              wheelwatch_events_total{kind="alert", verdict=~"stop|repair", late="true"} > 0
              unless wheelwatch_events_total offset 15m
            )
          )
        labels: {severity: warning}
        annotations:
          summary: A stop or repair alert was published after its train had moved on.
          runbook_url: docs/runbook.md#late-alerts

      - alert: WheelwatchOutboxBacklog
        expr: max by (namespace) (wheelwatch_outbox_events) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Events are recorded, but have not reached the alert topic.
          runbook_url: docs/runbook.md#outbox-backlog

      - alert: WheelwatchWebhookFailing
        expr: max by (namespace) (wheelwatch_webhook_events) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Events have not reached a webhook.
          runbook_url: docs/runbook.md#failing-webhook

  - name: wheelwatch-unmeasured-trains
    rules:
      # Counted on the topic, so a letter from a worker that was never scraped shows too.
      - alert: WheelwatchDeadLetters
        expr: max by (namespace) (max_over_time(wheelwatch_dead_letters[2m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Dead letters are waiting to be replayed or discarded.
          runbook_url: docs/runbook.md#dead-letters

      # A gap is found at a worker's start, so mostly before it is first scraped.
      - alert: WheelwatchRecordsExpired
        expr: |
          sum by (namespace, service) (
            increase(wheelwatch_expired_records_total[1h]) > 0
            or (wheelwatch_expired_records_total > 0 unless wheelwatch_expired_records_total offset 1h)
          )
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted records before {{ $labels.service }} had read them.
          runbook_url: docs/runbook.md#expired-records

      - alert: WheelwatchTrainsNotMeasured
        expr: |
          (sum by (namespace) (increase(wheelwatch_events_total{kind="result", verdict="not_measured"}[1h])) > 3.5)
          / sum by (namespace) (increase(wheelwatch_events_total{kind="result"}[1h])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over a tenth of the last hour's passages were not measured.
          runbook_url: docs/runbook.md#trains-not-measured

      - alert: WheelwatchUploadsRefused
        expr: |
          sum by (namespace, outcome) (increase(wheelwatch_records_total{service="ingest", outcome!="ok"}[10m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Ingest keeps refusing uploads as {{ $labels.outcome }}.
          runbook_url: docs/runbook.md#refused-uploads

      - alert: WheelwatchSilentSites
        expr: max by (namespace) (max_over_time(wheelwatch_sites{health="silent"}[2m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A site has measured no train for longer than its traffic explains.
          runbook_url: docs/runbook.md#silent-sites

      # A site takes hours to count as silent. A line that was also shut a week ago is excused.
      - alert: WheelwatchNetworkSilent
        expr: |
          sum by (namespace) (increase(wheelwatch_records_total{service="ingest", outcome="ok"}[30m])) == 0
          and sum by (namespace) (increase(wheelwatch_records_total{service="ingest", outcome="ok"}[30m] offset 1d)) > 20
          unless sum by (namespace) (increase(wheelwatch_records_total{service="ingest", outcome="ok"}[30m] offset 1w)) < 20
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No site has sent a passage for 30 minutes, at a time that is usually busy.
          runbook_url: docs/runbook.md#silent-sites

  # Passages are counted, not wheels, so that one very bad train is not a jump.
  - name: wheelwatch-alarm-rate
    rules:
      - record: wheelwatch:alarmed_passages:1h
        expr: sum by (namespace) (increase(wheelwatch_alarmed_passages_total[1h]))

      # This hour's traffic at the week's share of alarms. A week of under 100 passages says nothing.
      - record: wheelwatch:alarmed_passages_expected:1h
        expr: |
          sum by (namespace) (increase(wheelwatch_events_total{kind="result"}[1h]))
          * sum by (namespace) (increase(wheelwatch_alarmed_passages_total[1w] offset 1h))
          / (sum by (namespace) (increase(wheelwatch_events_total{kind="result"}[1w] offset 1h)) > 100)

      # Twice the usual, plus a margin for chance that is what counts on a small network.
      - alert: WheelwatchAlarmRateJump
        expr: |
          wheelwatch:alarmed_passages:1h
          > 2 * wheelwatch:alarmed_passages_expected:1h + 3 * sqrt(wheelwatch:alarmed_passages_expected:1h) + 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Far more trains raise alerts than in the last week.
          runbook_url: docs/runbook.md#alarm-rate

      - alert: WheelwatchAlarmsStopped
        expr: wheelwatch:alarmed_passages:1h == 0 and wheelwatch:alarmed_passages_expected:1h > 15
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No train has raised an alert for an hour, where over 15 usually would.
          runbook_url: docs/runbook.md#alarm-rate
