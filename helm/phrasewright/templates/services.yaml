{{- if .Values.server.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "phrasewright.name" . }}
  labels: {{- include "phrasewright.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "phrasewright.serverSelector" . | nindent 4 }}
  ports:
    - name: grpc
      port: {{ int .Values.service.port }}
      targetPort: grpc
      {{- if not .Values.tls.secret }}
      appProtocol: kubernetes.io/h2c
      {{- end }}
    {{- if .Values.http.enabled }}
    - {name: http, port: {{ int .Values.http.port }}, targetPort: http, appProtocol: {{ if .Values.tls.secret }}https{{ else }}http{{ end }}}
    {{- end }}
---
# Its name resolves to every ready pod, for clients that spread their calls. Only it lists the metrics ports.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "phrasewright.name" . }}-pods
  labels:
    {{- include "phrasewright.labels" . | nindent 4 }}
    app.kubernetes.io/component: pods
spec:
  clusterIP: None
  selector: {{- include "phrasewright.serverSelector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: metrics, port: 9090, targetPort: metrics}
    {{- if eq .Values.engine "triton" }}
    # By number: older releases of Kubernetes do not find a sidecar's named port.
    - {name: triton-metrics, port: 8002, targetPort: 8002}
    {{- end }}
{{- end }}
