# docs/deployment.md goes through an installation. Each `...Secret` names a Secret that you have
# made in the release's namespace; the chart makes none.

image:
  # Required: where you pushed the image that docker/Dockerfile builds.
  repository: ""
  # Default: the chart's appVersion. `TAG@sha256:...` pins a digest.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

kafka:
  # Required: HOST:PORT of each. KEDA uses them from its own namespace, so give whole names.
  brokers: []
  # SASL_SSL, SSL or PLAINTEXT.
  securityProtocol: SASL_SSL
  # SCRAM-SHA-512, SCRAM-SHA-256 or PLAIN.
  saslMechanism: SCRAM-SHA-512
  # Required for SASL_SSL. Keys: username, password.
  loginSecret: ""
  # For brokers with a private authority. Key: ca.crt.
  caSecret: ""
  # A client certificate. Keys: tls.crt, tls.key.
  tlsSecret: ""
  topicPrefix: wheelwatch
  # The most replicas that a stage can use. Without Strimzi, a change leaves existing topics alone.
  partitions: 12
  # 0 takes the brokers' default.
  replicationFactor: 0

database:
  # Required. Its key holds postgresql://USER:PASSWORD@HOST/NAME.
  urlSecret: ""
  urlKey: url
  # The authority of the server's certificate, which is then verified. Key: ca.crt.
  caSecret: ""

archive:
  # Required: s3://BUCKET/PREFIX.
  url: ""
  region: us-east-1
  # Outside AWS: https://HOST[:PORT].
  endpoint: ""
  # Lets the endpoint be plain http://.
  allowHttp: false
  # Keys: AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY. Without it, give serviceAccount a role.
  keysSecret: ""

# Encrypts webhooks' secrets in the database, and `webhook add` needs it. Key: key.
webhookKeySecret: ""

ingest:
  # Required. Keys: tls.crt, tls.key. A renewed certificate is used without a restart.
  tlsSecret: ""
  service:
    # LoadBalancer is the simplest way to let sites in.
    type: ClusterIP
    port: 443
    annotations: {}
  # The controller must speak gRPC over TLS to ingest, and pass on bodies of up to 2 GB.
  ingress:
    enabled: false
    className: ""
    host: ""
    # Default: ingest.tlsSecret.
    tlsSecret: ""
    annotations:
      nginx.ingress.kubernetes.io/backend-protocol: GRPCS
      nginx.ingress.kubernetes.io/proxy-body-size: "0"

console:
  # What users type. The default suits `kubectl port-forward`. Users always sign in.
  url: http://localhost:8080
  # Without an issuer, only tokens sign in.
  oidc:
    issuer: ""
    clientId: ""
    # Key: client-secret.
    clientSecret: ""
  # For the host in console.url. It ends TLS; the console behind it speaks HTTP.
  ingress:
    enabled: false
    className: ""
    tlsSecret: ""
    annotations: {}

# Memory follows docs/capacity.md, and the processor requests cover ten times the load of 200 sites.
# There are no processor limits, which would only delay an alert. Each service also takes
# `settings` of its own.
services:
  ingest:
    replicas: 2
    # Where uploads wait: 4 of 2 GB and 128 of 32 MiB, which are ingest's default limits.
    scratch: 13Gi
    resources:
      requests: {cpu: 50m, memory: 192Mi, ephemeral-storage: 1Gi}
      limits: {memory: 1Gi}
  feature-extractor:
    replicas: 2
    resources:
      requests: {cpu: 125m, memory: 384Mi}
      limits: {memory: 1Gi}
  large-feature-extractor:
    replicas: 1
    # The request holds a 310 MB recording, and the limit the largest, of 2 GB in 16 bits.
    resources:
      requests: {cpu: 125m, memory: 1Gi}
      limits: {memory: 5Gi}
  fusion:
    replicas: 2
    resources: &light
      requests: {cpu: 25m, memory: 256Mi}
      limits: {memory: 512Mi}
  detector:
    replicas: 2
    resources: *light
  classifier:
    replicas: 2
    resources: *light
  alerter:
    replicas: 2
    # The limit leaves room for commands such as `site learn`, which run in this pod.
    resources:
      requests: {cpu: 50m, memory: 192Mi}
      limits: {memory: 2Gi}
  console:
    replicas: 2
    # It reads a whole recording to draw a signal.
    resources:
      requests: {cpu: 50m, memory: 384Mi}
      limits: {memory: 5Gi}

# `migrate` and `topics` run before each install and upgrade.
jobs:
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 1Gi}

# Deletes old recordings of clear passages.
prune:
  enabled: true
  schedule: "17 3 * * *"
  olderThanDays: 90

# More of docs/services.md's settings, without WHEELWATCH_, as in `LATE_AFTER_S: 90`.
settings: {}
# "[::]" in a cluster with IPv6.
bindAddress: 0.0.0.0

serviceAccount:
  annotations: {}

# For every pod.
pod:
  annotations: {}
  labels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  # On OpenShift set these to null, and it chooses them.
  securityContext:
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
  env: []
  volumes: []
  volumeMounts: []

# Each pod may use only these ports, and only those of them that it needs. A port is the one that
# the server's pod listens on. `from` and `to` list NetworkPolicy peers; empty means anywhere.
networkPolicy:
  enabled: true
  ingress:
    ingest: {from: []}
    console: {from: []}
    # Any pod in the cluster. Name your Prometheus to narrow it.
    metrics:
      from: [{namespaceSelector: {}}]
  egress:
    dns: {to: [], ports: [53, 5353]}
    # Besides the ports in kafka.brokers: any others that the brokers advertise.
    kafka: {to: [], ports: []}
    database: {to: [], ports: [5432]}
    # Besides the port in archive.endpoint.
    archive: {to: [], ports: [443]}
    # Webhooks and the OIDC provider.
    web: {to: [], ports: [443]}

# Declares the topics to Strimzi 1.x, in place of the `topics` job. They outlast the release.
strimzi:
  enabled: false
  cluster: ""
  # The one that the topic operator watches. Default: the release's.
  namespace: ""

# Scales each stage on its lag, from its `replicas` up.
keda:
  enabled: false
  # At most kafka.partitions.
  maxReplicas: 12
  # Uncommitted records for each replica. A commit comes every 2 s, so a sound stage has a few.
  lagThreshold: 20
  # The same for large-feature-extractor, where one record can take a minute.
  largeLagThreshold: 2

# For the Prometheus Operator, and Grafana's dashboard sidecar.
monitoring:
  serviceMonitor: false
  rules: false
  dashboard: false
  # What your Prometheus selects by, as in `release: kube-prometheus-stack`.
  labels: {}
  # Where you serve this project's docs/, for the rules' links to the runbook.
  docsUrl: docs
