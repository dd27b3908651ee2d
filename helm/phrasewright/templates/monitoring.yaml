{{- $name := include "phrasewright.name" . }}
{{- $labels := merge (include "phrasewright.labels" . | fromYaml) .Values.monitoring.labels }}
{{- $scope := printf `namespace="%s",service="%s-pods"` .Release.Namespace $name }}
{{- if and .Values.server.enabled .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels:
      {{- include "phrasewright.selector" . | nindent 6 }}
      app.kubernetes.io/component: pods
  endpoints:
    - {port: metrics, interval: {{ .Values.monitoring.interval }}}
    {{- if eq .Values.engine "triton" }}
    - {port: triton-metrics, interval: {{ .Values.monitoring.interval }}}
    {{- end }}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace "SCOPE" $scope | replace "RELEASE" (printf "%s/%s" .Release.Namespace $name) | replace "SLOW_SECONDS" (toString .Values.monitoring.slowSeconds) | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
{{- $dashboard := .Files.Get "files/dashboard.yaml" | replace "SCOPE" $scope | fromYaml }}
{{- $_ := set $dashboard "title" (printf "Phrasewright %s/%s" .Release.Namespace $name) }}
{{- $_ := set $dashboard "uid" (sha256sum $scope | trunc 20) }}
{{- $panels := list }}
{{- range $index, $panel := $dashboard.panels }}
{{- if or (not .needsTriton) (eq $.Values.engine "triton") }}
{{- $targets := list }}
{{- range $legend, $query := .queries }}
{{- $targets = append $targets (dict "refId" (printf "Q%d" (len $targets)) "expr" $query "legendFormat" $legend) }}
{{- end }}
{{- $place := dict "w" 8 "h" 8 "x" (mul 8 (mod $index 3)) "y" (mul 8 (div $index 3)) }}
{{- $panels = append $panels (dict "id" (add1 $index) "type" "timeseries" "title" .title "gridPos" $place "targets" $targets
      "datasource" (dict "type" "prometheus" "uid" "${datasource}") "fieldConfig" (dict "defaults" (dict "unit" .unit "min" 0))) }}
{{- end }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  {{ .Release.Namespace }}-{{ $name }}.json: {{ set $dashboard "panels" $panels | toJson | quote }}
{{- end }}
