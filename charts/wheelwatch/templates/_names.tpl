{{/* Short enough for the longest service's name to follow it. */}}
{{- define "wheelwatch.name" -}}
{{- $name := ternary .Release.Name (printf "%s-wheelwatch" .Release.Name) (contains "wheelwatch" .Release.Name) -}}
{{- if gt (len $name) 39 -}}
{{- printf "%s-%s" (trunc 32 $name) (sha256sum $name | trunc 6) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end }}

{{/* These three take (list $ COMPONENT). */}}
{{- define "wheelwatch.selector" -}}
app.kubernetes.io/name: wheelwatch
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "wheelwatch.labels" -}}
{{ include "wheelwatch.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "wheelwatch.metadata" -}}
name: {{ include "wheelwatch.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "wheelwatch.labels" . | nindent 2 }}
{{- end }}

{{/* A component gets the secrets and the network access of what it uses, and no others. */}}
{{- define "wheelwatch.components" -}}
ingest: {uses: [kafka, archive, database], port: 50051}
feature-extractor: {uses: [kafka, archive], reads: passages}
large-feature-extractor: {uses: [kafka, archive], reads: large-passages}
fusion: {uses: [kafka, archive], reads: features}
detector: {uses: [kafka, archive], reads: fused-features}
classifier: {uses: [kafka, archive], reads: detections}
alerter: {uses: [kafka, archive, database, web], reads: results}
console: {uses: [archive, database, web], port: 8080}
topics: {uses: [kafka]}
migrate: {uses: [database]}
prune: {uses: [archive, database]}
{{- end }}

{{- define "wheelwatch.component" -}}
{{- get (include "wheelwatch.components" . | fromYaml) . | toYaml -}}
{{- end }}
