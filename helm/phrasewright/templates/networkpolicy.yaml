{{- if .Values.networkPolicy.enabled }}
{{- $needsHub := false }}
{{- range .Values.models }}{{ $needsHub = or $needsHub .hub }}{{ end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "phrasewright.name" . }}
  labels: {{- include "phrasewright.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "phrasewright.selector" . | nindent 6 }}
    matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [server, job]}]
  # Unless a model comes from the hub, or drafts from an endpoint, the pods may open no connection at all.
  policyTypes: [Ingress{{ if not (or $needsHub .Values.drafts.url (include "phrasewright.judge" .)) }}, Egress{{ end }}]
  ingress:
    - ports: [{port: 50051}, {port: 8080}]
      from:
        - podSelector:
            matchLabels:
              {{- include "phrasewright.selector" . | nindent 14 }}
              app.kubernetes.io/component: test
        {{- range .Values.networkPolicy.clients }}
        - {{ toJson . }}
        {{- end }}
    {{- with .Values.networkPolicy.monitoring }}
    - ports: [{port: 9090}, {port: 8002}]
      from: {{ toJson . }}
    {{- end }}
{{- end }}
