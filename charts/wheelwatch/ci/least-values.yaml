# Only what is required.
image:
  repository: images.example.org/wheelwatch
kafka:
  brokers: [kafka.example.org:9093]
  loginSecret: kafka
database:
  urlSecret: database
archive:
  url: s3://wheelwatch/archive
  keysSecret: archive
ingest:
  tlsSecret: ingest-tls
