# A whole network on one machine, with simulated trains. See docs/deployment.md.
name: wheelwatch

x-container: &container
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging:
    driver: local

x-wheelwatch: &wheelwatch
  <<: *container
  # Every service builds it, which takes the time of one, under a name of its own.
  build:
    context: .
    dockerfile: docker/Dockerfile
  init: true
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp:mode=1777]

x-kafka: &kafka
  WHEELWATCH_KAFKA_BROKERS: kafka:19092

x-database: &database
  WHEELWATCH_DATABASE_URL: postgresql://wheelwatch@postgres:5432/wheelwatch
  PGPASSFILE: /var/lib/wheelwatch/secrets/pgpass

x-serving: &serving
  WHEELWATCH_HTTP_ADDRESS: 0.0.0.0:9100

x-webhooks: &webhooks
  WHEELWATCH_WEBHOOK_KEY_FILE: /var/lib/wheelwatch/secrets/webhook-key

x-archive: &archive archive:/var/lib/wheelwatch/archive
x-secrets: &secrets secrets:/var/lib/wheelwatch/secrets:ro

x-stage: &stage
  <<: *wheelwatch
  environment:
    <<: [*kafka, *serving]
  volumes: [*archive]
  depends_on:
    topics: {condition: service_completed_successfully}
    migrate: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, wheelwatch-ready]
    interval: 5s
    timeout: 5s
    start_period: 2m
  # Longer than WHEELWATCH_DRAIN_TIMEOUT_S.
  stop_grace_period: 30s

services:
  ingest:
    <<: *stage
    command: [serve, ingest]
    environment:
      <<: [*kafka, *database, *serving]
      WHEELWATCH_INGEST_ADDRESS: 0.0.0.0:50051
      WHEELWATCH_INGEST_CERT_FILE: /var/lib/wheelwatch/secrets/ingest.crt
      WHEELWATCH_INGEST_KEY_FILE: /var/lib/wheelwatch/secrets/ingest.key
      # Uploads wait on disk, not in memory.
      TMPDIR: /var/lib/wheelwatch/spool
    volumes: [*archive, *secrets, spool:/var/lib/wheelwatch/spool]

  feature-extractor:
    <<: *stage
    command: [serve, feature-extractor]

  large-feature-extractor:
    <<: *stage
    command: [serve, large-feature-extractor]

  fusion:
    <<: *stage
    command: [serve, fusion]

  detector:
    <<: *stage
    command: [serve, detector]

  classifier:
    <<: *stage
    command: [serve, classifier]

  alerter:
    <<: *stage
    command: [serve, alerter]
    environment:
      <<: [*kafka, *database, *serving, *webhooks]
    volumes: [*archive, *secrets]

  console:
    <<: *stage
    command: [console]
    environment:
      <<: [*database, *serving, *webhooks]
      WHEELWATCH_CONSOLE_ADDRESS: 0.0.0.0:8080
      WHEELWATCH_CONSOLE_URL: http://localhost:8080
    volumes: [*archive, *secrets]

  traffic:
    <<: *wheelwatch
    command: [traffic, --to, "ingest:50051", --ca-file, /var/lib/wheelwatch/secrets/ingest.crt]
    restart: on-failure:5
    environment: *database
    volumes: [*archive, *secrets]
    depends_on:
      ingest: {condition: service_healthy}
      alerter: {condition: service_healthy}

  prune:
    <<: *wheelwatch
    entrypoint: [sh, -c, while wheelwatch prune; do sleep 1d; done]
    environment: *database
    volumes: [*archive, *secrets]
    depends_on:
      migrate: {condition: service_completed_successfully}

  secrets:
    <<: *wheelwatch
    entrypoint: [wheelwatch-secrets, /var/lib/wheelwatch/secrets]
    restart: "no"
    volumes: [secrets:/var/lib/wheelwatch/secrets]

  topics:
    <<: *wheelwatch
    command: [topics]
    restart: "no"
    environment: *kafka
    depends_on:
      kafka: {condition: service_healthy}

  migrate:
    <<: *wheelwatch
    command: [migrate]
    restart: "no"
    environment: *database
    volumes: [*secrets]
    depends_on:
      postgres: {condition: service_healthy}

  gateway:
    <<: *container
    image: nginx:1.30.4-alpine
    entrypoint: [nginx, -e, stderr, -g, daemon off;, -c, /etc/nginx/gateway.conf]
    user: nginx
    read_only: true
    cap_drop: [ALL]
    tmpfs: [/tmp:mode=1777]
    volumes: [./docker/compose/gateway.conf:/etc/nginx/gateway.conf:ro]
    ports: [127.0.0.1:8080:8080, 127.0.0.1:50051:50051]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8080"]
      interval: 10s
    depends_on:
      console: {condition: service_started}

  kafka:
    <<: *container
    image: apache/kafka:4.3.1
    environment:
      CLUSTER_ID: d2hlZWx3YXRjaC1sb2NhbA
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_HEAP_OPTS: -Xmx512m
    volumes: [kafka:/var/lib/kafka/data]
    ports: [127.0.0.1:9092:9092]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "localhost:19092", --list]
      # Each check starts a Java machine, so they are frequent only at first.
      interval: 1m
      start_interval: 3s
      start_period: 2m

  postgres:
    <<: *container
    image: postgres:17.10
    environment:
      POSTGRES_USER: wheelwatch
      POSTGRES_DB: wheelwatch
      POSTGRES_PASSWORD_FILE: /var/lib/wheelwatch/secrets/database-password
    volumes: [postgres:/var/lib/postgresql/data, *secrets]
    shm_size: 256m
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wheelwatch]
      interval: 5s
      start_period: 2m
    depends_on:
      secrets: {condition: service_completed_successfully}

  prometheus:
    <<: *container
    image: prom/prometheus:v3.13.1
    volumes:
      - ./docker/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./charts/wheelwatch/files/rules.yaml:/etc/prometheus/rules.yaml:ro
      - prometheus:/prometheus
    ports: [127.0.0.1:9090:9090]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s
      start_period: 2m

  grafana:
    <<: *container
    image: grafana/grafana:12.4.3
    environment:
      # Anyone at this machine may look, and there is no account whose password could be guessed.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/wheelwatch.json
    volumes:
      - ./docker/compose/grafana-datasource.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - ./docker/compose/grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/wheelwatch.yml:ro
      - ./charts/wheelwatch/files/dashboard.json:/etc/grafana/dashboards/wheelwatch.json:ro
      - grafana:/var/lib/grafana
    ports: [127.0.0.1:3000:3000]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 2m

volumes:
  archive:
  grafana:
  kafka:
  postgres:
  prometheus:
  secrets:
  spool:
