apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "phrasewright.name" . }}
  labels: {{- include "phrasewright.labels" . | nindent 4 }}
automountServiceAccountToken: false
