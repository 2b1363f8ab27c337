{{/* The jobs that run before any pod of the new version starts. */}}
{{- define "wheelwatch.hookNames" -}}
[migrate{{ if not .Values.strimzi.enabled }}, topics{{ end }}]
{{- end }}

{{/* Takes the weight. A job that fails stays, for its log. */}}
{{- define "wheelwatch.hook" -}}
annotations:
  helm.sh/hook: pre-install,pre-upgrade
  helm.sh/hook-weight: {{ quote . }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
