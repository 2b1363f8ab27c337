# A trusted network with IPv6, a role in place of keys, and users that the cluster chooses.
image:
  repository: images.example.org/wheelwatch
kafka:
  brokers: [kafka.kafka.svc:9092]
  securityProtocol: PLAINTEXT
database:
  urlSecret: database
archive:
  url: s3://wheelwatch
serviceAccount:
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/wheelwatch"}
ingest:
  tlsSecret: ingest-tls
  service: {type: LoadBalancer}
bindAddress: "[::]"
pod:
  securityContext: {runAsUser: null, runAsGroup: null, fsGroup: null}
prune: {enabled: false}
networkPolicy: {enabled: false}
keda: {enabled: true, maxReplicas: 4}
