{{- range $name := include "wheelwatch.hookNames" . | fromYamlArray }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "wheelwatch.metadata" (list $ $name) | nindent 2 }}
  {{- include "wheelwatch.hook" 0 | nindent 2 }}
spec:
  backoffLimit: 3
  template:
    {{- include "wheelwatch.pod" (list $ $name (list $name)) | nindent 4 }}
{{- end }}
{{- if .Values.prune.enabled }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "wheelwatch.metadata" (list $ "prune") | nindent 2 }}
spec:
  schedule: {{ quote .Values.prune.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        {{- $arguments := list "prune" "--older-than-days" (toJson .Values.prune.olderThanDays) }}
        {{- include "wheelwatch.pod" (list $ "prune" $arguments) | nindent 8 }}
{{- end }}
