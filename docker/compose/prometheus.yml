global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yaml

scrape_configs:
  - job_name: wheelwatch
    # Each name has an address for each replica, so this follows --scale.
    dns_sd_configs:
      - type: A
        port: 9100
        refresh_interval: 10s
        names:
          - ingest
          - feature-extractor
          - large-feature-extractor
          - fusion
          - detector
          - classifier
          - alerter
          - console
