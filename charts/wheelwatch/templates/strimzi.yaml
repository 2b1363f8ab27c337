{{- /* As `wheelwatch topics` makes them, which `make check-deploy` holds this to. */}}
{{- define "wheelwatch.topics" -}}
passages: {days: 7}
large-passages: {days: 7}
features: {days: 7}
fused-features: {days: 7}
detections: {days: 7}
results: {days: 7}
alerts: {days: 30, partitions: 1}
relay: {partitions: 1}
dead-letters: {days: 90, partitions: 1}
{{- end }}
{{- if .Values.strimzi.enabled }}
{{- range $suffix, $topic := include "wheelwatch.topics" . | fromYaml }}
{{- $name := printf "%s.%s" $.Values.kafka.topicPrefix $suffix }}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: {{ lower $name | replace "_" "-" | quote }}
  namespace: {{ $.Values.strimzi.namespace | default $.Release.Namespace | quote }}
  labels:
    {{- include "wheelwatch.labels" (list $ "topic") | nindent 4 }}
    strimzi.io/cluster: {{ quote $.Values.strimzi.cluster }}
  annotations:
    # Strimzi deletes a topic's records with this resource.
    helm.sh/resource-policy: keep
spec:
  topicName: {{ quote $name }}
  partitions: {{ $topic.partitions | default $.Values.kafka.partitions }}
  {{- with $.Values.kafka.replicationFactor }}
  replicas: {{ . }}
  {{- end }}
  config:
    {{- if $topic.days }}
    retention.ms: {{ mul $topic.days 86400000 | quote }}
    {{- else }}
    cleanup.policy: compact
    {{- end }}
{{- end }}
{{- end }}
