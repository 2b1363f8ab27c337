{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "wheelwatch.metadata" (list $ "metrics") | nindent 2 }}
    {{- with $monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "wheelwatch.selector" (list $ "metrics") | nindent 6 }}
  endpoints:
    - port: metrics
      interval: 15s
      # The operator's own `service` label would otherwise displace ours.
      honorLabels: true
{{- end }}
{{- if $monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "wheelwatch.metadata" (list $ "rules") | nindent 2 }}
    {{- with $monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "files/rules.yaml"
    | replace "absent(wheelwatch_ready)" (printf "absent(wheelwatch_ready{namespace=%q})" .Release.Namespace)
    | replace "runbook_url: docs/" (printf "runbook_url: %s/" (trimSuffix "/" $monitoring.docsUrl))
    | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "wheelwatch.metadata" (list $ "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  wheelwatch.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
