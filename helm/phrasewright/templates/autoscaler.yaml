{{- if and .Values.server.enabled .Values.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "phrasewright.name" . }}
  labels: {{- include "phrasewright.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "phrasewright.name" . }}}
  minReplicas: {{ int .Values.autoscaling.minReplicas }}
  maxReplicas: {{ int .Values.autoscaling.maxReplicas }}
  metrics:
    {{- with .Values.autoscaling.cpuPercent }}
    - type: ContainerResource
      containerResource: {name: cpu, container: decoder, target: {type: Utilization, averageUtilization: {{ int . }}}}
    {{- end }}
    {{- with .Values.autoscaling.queueDepth }}
    - type: Pods
      pods: {metric: {name: phrasewright_queue_depth}, target: {type: AverageValue, averageValue: "{{ int . }}"}}
    {{- end }}
  # A pod takes minutes to come back, so they go one at a time.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 120}]
{{- end }}
