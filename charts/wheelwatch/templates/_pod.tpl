{{/* The one pod template, of every service and job. Takes (list $ COMPONENT ARGUMENTS). */}}
{{- define "wheelwatch.pod" -}}
{{- $root := first . }}
{{- $name := index . 1 }}
{{- $self := list $root $name }}
{{- $values := $root.Values }}
{{- $service := get $values.services $name | default dict }}
{{- $port := (include "wheelwatch.component" $name | fromYaml).port }}
{{- $folders := include "wheelwatch.secretFolders" $self | fromYaml -}}
metadata:
  labels:
    {{- include "wheelwatch.labels" $self | nindent 4 }}
    {{- with $values.pod.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  annotations: {{ toJson $values.pod.annotations }}
spec:
  {{- /* The account is for the archive's role. The jobs that run before it exists need none. */}}
  {{- if has "archive" (include "wheelwatch.component" $name | fromYaml).uses }}
  serviceAccountName: {{ include "wheelwatch.name" $root }}-services
  {{- end }}
  automountServiceAccountToken: false
  {{- /* A Service would otherwise add variables such as WHEELWATCH_INGEST_PORT. */}}
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    seccompProfile:
      type: RuntimeDefault
    {{- with $values.pod.securityContext }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- range list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- if get $values.pod . }}
  {{ . }}: {{ get $values.pod . | toJson }}
  {{- end }}
  {{- end }}
  {{- if $service }}
  {{- $drain := dig "settings" "DRAIN_TIMEOUT_S" (get $values.settings "DRAIN_TIMEOUT_S" | default 25) $service }}
  terminationGracePeriodSeconds: {{ ceil $drain | add 10 }}
  topologySpreadConstraints:
    {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
    - topologyKey: {{ . }}
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "wheelwatch.selector" $self | nindent 10 }}
    {{- end }}
  {{- else }}
  restartPolicy: Never
  {{- end }}
  containers:
    - name: {{ $name }}
      image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default $root.Chart.AppVersion) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args: {{ last . | toJson }}
      env:
        {{- include "wheelwatch.env" $self | trim | nindent 8 }}
      resources: {{ $service.resources | default $values.jobs.resources | toJson }}
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
      {{- if $service }}
      ports:
        - {name: metrics, containerPort: 9100}
        {{- with $port }}
        - {name: {{ $name }}, containerPort: {{ . }}}
        {{- end }}
      startupProbe:
        httpGet: {path: /healthz, port: metrics}
        periodSeconds: 2
        failureThreshold: 90
      livenessProbe:
        httpGet: {path: /healthz, port: metrics}
        timeoutSeconds: 5
      readinessProbe:
        httpGet: {path: /readyz, port: metrics}
        periodSeconds: 5
        timeoutSeconds: 5
      {{- if $port }}
      {{- /* New connections still come until every node has heard that the pod is leaving. */}}
      lifecycle:
        preStop:
          sleep: {seconds: 5}
      {{- end }}
      {{- end }}
      volumeMounts:
        - {name: scratch, mountPath: /tmp}
        {{- range $folder, $_ := $folders }}
        - {name: {{ $folder }}, mountPath: /secrets/{{ $folder }}, readOnly: true}
        {{- end }}
        {{- with $values.pod.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: scratch
      emptyDir:
        sizeLimit: {{ $service.scratch | default "5Gi" }}
    {{- range $folder, $source := $folders }}
    - name: {{ $folder }}
      secret:
        secretName: {{ quote $source.secret }}
        defaultMode: 0440
        items:
          {{- range $source.files }}
          - {key: {{ . }}, path: {{ . }}}
          {{- end }}
    {{- end }}
    {{- with $values.pod.volumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
