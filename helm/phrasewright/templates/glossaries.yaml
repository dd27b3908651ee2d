{{- with .Values.glossaries.files }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "phrasewright.name" $ }}-glossaries
  labels: {{- include "phrasewright.labels" $ | nindent 4 }}
binaryData:
  {{- range $name, $content := . }}
  {{ quote $name }}: {{ b64enc $content | quote }}
  {{- end }}
{{- end }}
