{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $hooks := include "wheelwatch.hookNames" . | fromYamlArray }}
{{- $addresses := dict "kafka" .Values.kafka.brokers }}
{{- with .Values.archive.endpoint }}
{{- $url := urlParse . }}
{{- $usual := eq $url.scheme "http" | ternary ":80" ":443" }}
{{- $_ := set $addresses "archive" (list (regexFind ":[0-9]+$" $url.host | default $usual)) }}
{{- end }}
{{- range $name := concat (keys .Values.services | sortAlpha) $hooks (list "prune") }}
{{- $component := include "wheelwatch.component" $name | fromYaml }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "wheelwatch.metadata" (list $ $name) | nindent 2 }}
  {{- /* Before its job, which could not connect in a namespace that denies by default. */}}
  {{- if has $name $hooks }}
  {{- include "wheelwatch.hook" -1 | nindent 2 }}
  {{- end }}
spec:
  podSelector:
    matchLabels:
      {{- include "wheelwatch.selector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- if hasKey $.Values.services $name }}
  ingress:
    - ports: [{port: 9100}]
      {{- with $policy.ingress.metrics.from }}
      from: {{ toJson . }}
      {{- end }}
    {{- with $component.port }}
    - ports: [{port: {{ . }}}]
      {{- with (get $policy.ingress $name).from }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
  {{- end }}
  egress:
    {{- range $use := prepend $component.uses "dns" }}
    {{- $rule := get $policy.egress $use }}
    {{- $ports := list }}
    {{- range concat $rule.ports (get $addresses $use | default list) }}
    {{- $ports = toString . | splitList ":" | last | atoi | append $ports }}
    {{- end }}
    {{- /* A rule without ports would allow them all. */}}
    {{- with uniq $ports }}
    - ports:
        {{- range . }}
        - {port: {{ . }}, protocol: TCP}
        {{- if eq $use "dns" }}
        - {port: {{ . }}, protocol: UDP}
        {{- end }}
        {{- end }}
      {{- with $rule.to }}
      to: {{ toJson . }}
      {{- end }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
