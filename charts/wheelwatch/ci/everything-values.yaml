# Every option.
image:
  repository: images.example.org/wheelwatch
  tag: "0.1.0"
  pullSecrets: [images]
kafka:
  brokers: [main-kafka-bootstrap.kafka.svc:9093, "spare.example.org:9094"]
  loginSecret: kafka
  caSecret: kafka-ca
  tlsSecret: kafka-tls
  topicPrefix: North_Rail
  partitions: 6
  replicationFactor: 3
database:
  urlSecret: database-app
  urlKey: uri
  caSecret: database-ca
archive:
  url: s3://wheelwatch/archive
  endpoint: https://s3.example.org:9000
  keysSecret: archive
webhookKeySecret: webhooks
ingest:
  tlsSecret: ingest-tls
  ingress: {enabled: true, className: nginx, host: ingest.example.org}
console:
  url: https://wheels.example.org
  oidc: {issuer: "https://login.example.org", clientId: wheelwatch, clientSecret: oidc}
  ingress: {enabled: true, tlsSecret: console-tls}
services:
  ingest:
    settings: {INGEST_MAX_UPLOADS: 64, DRAIN_TIMEOUT_S: 120}
settings: {LARGE_RECORDING_BYTES: 16777216, LOG_LEVEL: WARNING}
pod:
  annotations: {example.org/team: track}
  labels: {team: track}
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: [{key: dedicated, operator: Exists}]
  env: [{name: SSL_CERT_FILE, value: /authorities/ca.crt}]
  volumes: [{name: authorities, configMap: {name: authorities}}]
  volumeMounts: [{name: authorities, mountPath: /authorities}]
networkPolicy:
  ingress:
    ingest: {from: [{ipBlock: {cidr: 192.0.2.0/24}}]}
  egress:
    kafka:
      to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kafka}}}]
strimzi: {enabled: true, cluster: main}
keda: {enabled: true}
monitoring:
  serviceMonitor: true
  rules: true
  dashboard: true
  labels: {release: kube-prometheus-stack}
  docsUrl: https://docs.example.org/wheelwatch/
