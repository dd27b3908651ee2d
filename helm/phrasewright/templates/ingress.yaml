{{- if and .Values.server.enabled .Values.http.ingress.host }}
{{- $ingress := .Values.http.ingress }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "phrasewright.name" . }}
  labels: {{- include "phrasewright.labels" . | nindent 4 }}
  annotations: {{ toJson $ingress.annotations }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls: [{hosts: [{{ quote $ingress.host }}], secretName: {{ quote . }}}]
  {{- end }}
  rules:
    - host: {{ quote $ingress.host }}
      http:
        # Listed one by one, since the same port also has /metrics.
        paths:
          {{- range $path := list "/" "/languages" "/translate" "/v1" "/v2" "/v3" }}
          - path: {{ $path }}
            pathType: {{ if hasPrefix "/v" $path }}Prefix{{ else }}Exact{{ end }}
            backend: {service: {name: {{ include "phrasewright.name" $ }}, port: {name: http}}}
          {{- end }}
{{- end }}
