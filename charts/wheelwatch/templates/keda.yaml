{{- if .Values.keda.enabled }}
{{- $kafka := .Values.kafka }}
{{- $secured := or $kafka.loginSecret $kafka.caSecret $kafka.tlsSecret }}
{{- if $secured }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "wheelwatch.metadata" (list $ "kafka") | nindent 2 }}
spec:
  secretTargetRef:
    {{- with $kafka.loginSecret }}
    - {parameter: username, name: {{ quote . }}, key: username}
    - {parameter: password, name: {{ quote . }}, key: password}
    {{- end }}
    {{- with $kafka.caSecret }}
    - {parameter: ca, name: {{ quote . }}, key: ca.crt}
    {{- end }}
    {{- with $kafka.tlsSecret }}
    - {parameter: cert, name: {{ quote . }}, key: tls.crt}
    - {parameter: key, name: {{ quote . }}, key: tls.key}
    {{- end }}
{{- end }}
{{- range $name, $service := .Values.services }}
{{- with (include "wheelwatch.component" $name | fromYaml).reads }}
{{- $most := min $.Values.keda.maxReplicas $kafka.partitions }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "wheelwatch.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "wheelwatch.name" $ }}-{{ $name }}
  minReplicaCount: {{ $service.replicas }}
  maxReplicaCount: {{ max $most $service.replicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      # KEDA's own would be too long for a long release name.
      name: {{ include "wheelwatch.name" $ }}-{{ $name }}
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: {{ join "," $kafka.brokers | quote }}
        consumerGroup: {{ printf "%s.%s" $kafka.topicPrefix $name | quote }}
        topic: {{ printf "%s.%s" $kafka.topicPrefix . | quote }}
        lagThreshold: {{ eq . "large-passages" | ternary $.Values.keda.largeLagThreshold $.Values.keda.lagThreshold | toJson | quote }}
        offsetResetPolicy: earliest
        # The default is 1.0.0, and Kafka 4 has dropped requests older than 2.1.
        version: 2.8.0
        tls: {{ eq $kafka.securityProtocol "PLAINTEXT" | ternary "disable" "enable" }}
        {{- if $kafka.loginSecret }}
        sasl: {{ get (dict "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512") $kafka.saslMechanism }}
        {{- end }}
      {{- if $secured }}
      authenticationRef:
        name: {{ include "wheelwatch.name" $ }}-kafka
      {{- end }}
{{- end }}
{{- end }}
{{- end }}
