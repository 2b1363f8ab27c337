apiVersion: v1
kind: Service
metadata:
  {{- include "wheelwatch.metadata" (list $ "ingest") | nindent 2 }}
  annotations: {{ toJson .Values.ingest.service.annotations }}
spec:
  type: {{ .Values.ingest.service.type }}
  selector:
    {{- include "wheelwatch.selector" (list $ "ingest") | nindent 4 }}
  ports:
    - {name: https, port: {{ .Values.ingest.service.port }}, targetPort: ingest}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "wheelwatch.metadata" (list $ "console") | nindent 2 }}
spec:
  selector:
    {{- include "wheelwatch.selector" (list $ "console") | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: console}
---
# Lists every pod that has a port of this name, which the jobs' do not.
apiVersion: v1
kind: Service
metadata:
  {{- include "wheelwatch.metadata" (list $ "metrics") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: wheelwatch
    app.kubernetes.io/instance: {{ quote .Release.Name }}
  ports:
    - {name: metrics, port: 9100, targetPort: metrics}
