{{/* Each takes (list $ COMPONENT). */}}

{{/* The variables whose values are no secret. */}}
{{- define "wheelwatch.variables" -}}
{{- $values := (first .).Values }}
{{- $name := last . }}
{{- $component := include "wheelwatch.component" $name | fromYaml }}
{{- if hasKey $values.services $name }}
WHEELWATCH_HTTP_ADDRESS: {{ printf "%s:9100" $values.bindAddress | quote }}
{{- end }}
{{- if has "kafka" $component.uses }}
{{- with $values.kafka }}
WHEELWATCH_KAFKA_BROKERS: {{ join "," .brokers | quote }}
WHEELWATCH_KAFKA_SECURITY_PROTOCOL: {{ .securityProtocol }}
WHEELWATCH_KAFKA_SASL_MECHANISM: {{ .saslMechanism }}
WHEELWATCH_TOPIC_PREFIX: {{ .topicPrefix | quote }}
WHEELWATCH_PARTITIONS: {{ .partitions }}
{{- with .replicationFactor }}
WHEELWATCH_REPLICATION_FACTOR: {{ . }}
{{- end }}
{{- if .caSecret }}
WHEELWATCH_KAFKA_CA_FILE: /secrets/kafka-ca/ca.crt
{{- end }}
{{- if .tlsSecret }}
WHEELWATCH_KAFKA_CERT_FILE: /secrets/kafka-tls/tls.crt
WHEELWATCH_KAFKA_KEY_FILE: /secrets/kafka-tls/tls.key
{{- end }}
{{- end }}
{{- end }}
{{- if and (has "database" $component.uses) $values.database.caSecret }}
PGSSLMODE: verify-full
PGSSLROOTCERT: /secrets/database-ca/ca.crt
{{- end }}
{{- if has "archive" $component.uses }}
{{- with $values.archive }}
WHEELWATCH_ARCHIVE: {{ .url | quote }}
AWS_REGION: {{ .region | quote }}
AWS_ALLOW_HTTP: {{ .allowHttp }}
{{- with .endpoint }}
AWS_ENDPOINT: {{ quote . }}
{{- end }}
{{- end }}
{{- end }}
{{- if eq $name "ingest" }}
WHEELWATCH_INGEST_ADDRESS: {{ printf "%s:%v" $values.bindAddress $component.port | quote }}
WHEELWATCH_INGEST_CERT_FILE: /secrets/ingest-tls/tls.crt
WHEELWATCH_INGEST_KEY_FILE: /secrets/ingest-tls/tls.key
{{- end }}
{{- if eq $name "console" }}
WHEELWATCH_CONSOLE_ADDRESS: {{ printf "%s:%v" $values.bindAddress $component.port | quote }}
WHEELWATCH_CONSOLE_URL: {{ $values.console.url | quote }}
{{- if $values.console.oidc.issuer }}
WHEELWATCH_CONSOLE_OIDC_ISSUER: {{ $values.console.oidc.issuer | quote }}
WHEELWATCH_CONSOLE_OIDC_CLIENT_ID: {{ $values.console.oidc.clientId | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* The variables that come from a key of a Secret. */}}
{{- define "wheelwatch.secretVariables" -}}
{{- $values := (first .).Values }}
{{- $uses := (include "wheelwatch.component" (last .) | fromYaml).uses }}
{{- if and (has "kafka" $uses) $values.kafka.loginSecret }}
WHEELWATCH_KAFKA_USERNAME: {name: {{ quote $values.kafka.loginSecret }}, key: username}
WHEELWATCH_KAFKA_PASSWORD: {name: {{ quote $values.kafka.loginSecret }}, key: password}
{{- end }}
{{- if has "database" $uses }}
WHEELWATCH_DATABASE_URL: {name: {{ quote $values.database.urlSecret }}, key: {{ quote $values.database.urlKey }}}
{{- end }}
{{- if and (has "archive" $uses) $values.archive.keysSecret }}
AWS_ACCESS_KEY_ID: {name: {{ quote $values.archive.keysSecret }}, key: AWS_ACCESS_KEY_ID}
AWS_SECRET_ACCESS_KEY: {name: {{ quote $values.archive.keysSecret }}, key: AWS_SECRET_ACCESS_KEY}
{{- end }}
{{- if and (has "web" $uses) $values.webhookKeySecret }}
WHEELWATCH_WEBHOOK_KEY: {name: {{ quote $values.webhookKeySecret }}, key: key}
{{- end }}
{{- if and (eq (last .) "console") $values.console.oidc.issuer }}
WHEELWATCH_CONSOLE_OIDC_CLIENT_SECRET: {name: {{ quote $values.console.oidc.clientSecret }}, key: client-secret}
{{- end }}
{{- end }}

{{/* The folders in /secrets. An authority's Secret can hold its key too, so each names its files. */}}
{{- define "wheelwatch.secretFolders" -}}
{{- $values := (first .).Values }}
{{- $uses := (include "wheelwatch.component" (last .) | fromYaml).uses }}
{{- if and (has "kafka" $uses) $values.kafka.caSecret }}
kafka-ca: {secret: {{ quote $values.kafka.caSecret }}, files: [ca.crt]}
{{- end }}
{{- if and (has "kafka" $uses) $values.kafka.tlsSecret }}
kafka-tls: {secret: {{ quote $values.kafka.tlsSecret }}, files: [tls.crt, tls.key]}
{{- end }}
{{- if and (has "database" $uses) $values.database.caSecret }}
database-ca: {secret: {{ quote $values.database.caSecret }}, files: [ca.crt]}
{{- end }}
{{- if eq (last .) "ingest" }}
ingest-tls: {secret: {{ quote $values.ingest.tlsSecret }}, files: [tls.crt, tls.key]}
{{- end }}
{{- end }}

{{- define "wheelwatch.env" -}}
{{- $values := (first .).Values }}
{{- $variables := include "wheelwatch.variables" . | fromYaml }}
{{- range list $values.settings (dig (last .) "settings" dict $values.services) }}
{{- range $name, $value := . }}
{{- $_ := set $variables (printf "WHEELWATCH_%s" $name) $value }}
{{- end }}
{{- end }}
{{- range $name, $value := $variables }}
- name: {{ $name }}
  {{- /* Helm would write a large number as 3.3554432e+07. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- range $name, $reference := include "wheelwatch.secretVariables" . | fromYaml }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef: {{ toJson $reference }}
{{- end }}
{{- with $values.pod.env }}
{{ toYaml . }}
{{- end }}
{{- end }}
