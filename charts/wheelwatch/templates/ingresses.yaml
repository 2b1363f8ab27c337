{{- $ingest := dict "port" "https" "tlsSecret" (.Values.ingest.ingress.tlsSecret | default .Values.ingest.tlsSecret) }}
{{- $console := dict "port" "http" "host" (urlParse .Values.console.url).hostname }}
{{- range $name, $own := dict "ingest" $ingest "console" $console }}
{{- with merge $own (get $.Values $name).ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "wheelwatch.metadata" (list $ $name) | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote .host }}]
      {{- with .tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "wheelwatch.name" $ }}-{{ $name }}
                port: {name: {{ .port }}}
{{- end }}
{{- end }}
{{- end }}
