{{- if and .Values.server.enabled .Values.disruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "phrasewright.name" . }}
  labels: {{- include "phrasewright.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ toJson .Values.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "phrasewright.serverSelector" . | nindent 6 }}
{{- end }}
