{{- range $name, $service := .Values.services }}
{{- $self := list $ $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "wheelwatch.metadata" $self | nindent 2 }}
spec:
  {{- /* An upgrade would otherwise undo KEDA's choice. */}}
  {{- if not (and $.Values.keda.enabled (include "wheelwatch.component" $name | fromYaml).reads) }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "wheelwatch.selector" $self | nindent 6 }}
  template:
    {{- $arguments := eq $name "console" | ternary (list $name) (list "serve" $name) }}
    {{- include "wheelwatch.pod" (list $ $name $arguments) | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "wheelwatch.metadata" $self | nindent 2 }}
spec:
  maxUnavailable: 1
  # No pod is ready while Kafka or a store is down, and that must not block a node's repair.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "wheelwatch.selector" $self | nindent 6 }}
{{- end }}
