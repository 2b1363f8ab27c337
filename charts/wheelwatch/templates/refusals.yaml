{{- /* Values that are each valid, but would give pods that cannot start or cannot be reached. */}}
{{- with .Values.kafka }}
{{- if ne (eq .securityProtocol "SASL_SSL") (ne .loginSecret "") }}
{{- fail "kafka.loginSecret and kafka.securityProtocol=SASL_SSL go together; name the Secret, or choose SSL or PLAINTEXT without it" }}
{{- end }}
{{- if and (eq .securityProtocol "PLAINTEXT") (or .caSecret .tlsSecret) }}
{{- fail "kafka.securityProtocol=PLAINTEXT would not use kafka.caSecret or kafka.tlsSecret; choose SSL" }}
{{- end }}
{{- end }}
{{- if and (hasPrefix "http://" .Values.archive.endpoint) (not .Values.archive.allowHttp) }}
{{- fail "archive.endpoint has no TLS; use https://, or set archive.allowHttp" }}
{{- end }}
{{- with .Values.console }}
{{- if and (or .oidc.issuer .oidc.clientId .oidc.clientSecret) (not (and .oidc.issuer .oidc.clientId .oidc.clientSecret)) }}
{{- fail "console.oidc needs all of issuer, clientId and clientSecret" }}
{{- end }}
{{- if and .ingress.enabled (not (hasPrefix "https://" .url)) }}
{{- fail "console.ingress needs console.url to be https://HOST" }}
{{- end }}
{{- end }}
{{- if and .Values.ingest.ingress.enabled (not .Values.ingest.ingress.host) }}
{{- fail "ingest.ingress needs a host" }}
{{- end }}
{{- if and .Values.strimzi.enabled (not .Values.strimzi.cluster) }}
{{- fail "strimzi.cluster must name the Kafka resource" }}
{{- end }}
