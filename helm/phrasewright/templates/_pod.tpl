{{/* What the server's and the job's pods share. Most of these take a dict of root and models. */}}

{{- define "phrasewright.podBasics" -}}
serviceAccountName: {{ include "phrasewright.serviceAccount" . }}
automountServiceAccountToken: false
# Variables named after a Service could be read as the decoder's options.
enableServiceLinks: false
securityContext: {{ toJson .Values.podSecurityContext }}
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "phrasewright.placement" -}}
{{- range $key := list "runtimeClassName" "priorityClassName" "nodeSelector" "affinity" }}
{{- with get $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- $tolerations := .Values.tolerations }}
{{- if eq .Values.device "cuda" }}
{{- $tolerations = append $tolerations (dict "key" .Values.gpuResource "operator" "Exists" "effect" "NoSchedule") }}
{{- end }}
tolerations: {{ toJson $tolerations }}
{{- end }}

{{/* An upgrade that changes these makes new pods, since a volume with a subPath never shows a change. */}}
{{- define "phrasewright.contentChecksum" -}}
{{- $content := list .Values.modelVolume.revision .Values.glossaries.revision .Values.glossaries.files }}
{{- with .Values.glossaries.configMap }}
{{- $content = append $content (pick (lookup "v1" "ConfigMap" $.Release.Namespace .) "data" "binaryData") }}
{{- end }}
{{- toJson $content | sha256sum }}
{{- end }}

{{- define "phrasewright.resources" -}}
{{- $resources := deepCopy .resources }}
{{- if and .runsGraphs (eq .root.Values.device "cuda") }}
{{- $resources = merge $resources (dict "limits" (dict .root.Values.gpuResource 1)) }}
{{- end -}}
resources: {{ toJson $resources }}
{{- end }}

{{/* It is empty if the pods go without the judge. */}}
{{- define "phrasewright.judge" -}}
{{- if or (eq (toString .Values.judge) "true") (and (ne (toString .Values.judge) "false") .Values.drafts.url) }}on{{ end }}
{{- end }}

{{- define "phrasewright.environment" -}}
- {name: HOME, value: /tmp}
- {name: HF_HOME, value: /tmp/hub}
- {name: PHRASEWRIGHT_CACHE, value: /tmp/cache}
{{- range .Values.extraEnv }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{- define "phrasewright.modelMounts" -}}
- {name: tmp, mountPath: /tmp}
- {name: models, mountPath: /models}
{{- if .Values.modelVolume.source }}
- {name: model-volume, mountPath: /model-volume, readOnly: true}
{{- end }}
{{- end }}

{{- define "phrasewright.initContainers" -}}
{{- $values := .root.Values }}
{{- range .models }}
{{- if and (not $values.drafts.only) (or (not .bundle) (eq $values.engine "triton")) }}
- name: export-{{ .name }}
  {{- include "phrasewright.image" $.root | nindent 2 }}
  command: [phrasewright, export]
  args:
    {{- if .bundle }}
    # This only verifies it. Triton, as a sidecar, would be restarted on a bad one without end.
    {{- include "phrasewright.literal" (list (printf "--model=/model-volume/%s" .bundle)) | indent 4 }}
    {{- else }}
    {{- include "phrasewright.literal" (list (printf "--model=%s" (.hub | default (printf "/model-volume/%v" .checkpoint)))) | indent 4 }}
    - --precision={{ $values.precision | default (ternary "float16" "int8" (eq $values.device "cuda")) }}
    - --output={{ include "phrasewright.bundle" . }}
    # Init containers run again when a node restarts, and find the folder filled.
    - --skip-existing
    {{- end }}
  env:
    {{- include "phrasewright.environment" $.root | nindent 4 }}
    {{- with $values.export.hubTokenSecret }}
    - {name: HF_TOKEN, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: token}}}
    {{- end }}
  resources: {{ toJson $values.export.resources }}
  securityContext: {{ toJson $values.securityContext }}
  terminationMessagePolicy: FallbackToLogsOnError
  volumeMounts: {{- include "phrasewright.modelMounts" $.root | nindent 4 }}
{{- end }}
{{- end }}
{{- if include "phrasewright.judge" .root }}
- name: fetch-the-judge
  {{- include "phrasewright.image" .root | nindent 2 }}
  command: [phrasewright, export]
  args: [--judge]
  env: {{- include "phrasewright.environment" .root | nindent 4 }}
  resources: {{ toJson $values.export.resources }}
  securityContext: {{ toJson $values.securityContext }}
  terminationMessagePolicy: FallbackToLogsOnError
  volumeMounts: {{- include "phrasewright.modelMounts" .root | nindent 4 }}
{{- end }}
{{- if eq $values.engine "triton" }}
# A sidecar: it is ready before the decoder starts, is stopped only once the decoder has ended, and lets a job finish.
- name: triton
  restartPolicy: Always
  image: {{ quote $values.triton.image }}
  command: [tritonserver]
  args:
    {{- $repositories := list }}
    {{- range .models }}
    {{- $repositories = append $repositories (printf "--model-repository=%s/models" (include "phrasewright.bundle" .)) }}
    {{- end }}
    {{- include "phrasewright.literal" (uniq $repositories) | indent 4 }}
    - --backend-directory=/opt/tritonserver/backends
    - --disable-auto-complete-config
    - --grpc-address=127.0.0.1
    - --grpc-port=8001
    - --http-address=127.0.0.1
    - --http-port=8000
    - --metrics-address=0.0.0.0
    - --metrics-port=8002
    - --exit-timeout-secs=5
    {{- if eq $values.device "cuda" }}
    - --cuda-memory-pool-byte-size=0:{{ mul $values.triton.cudaPoolMegabytes 1000000 }}
    {{- end }}
    {{- include "phrasewright.literal" $values.triton.extraArgs | indent 4 }}
  env:
    - {name: HOME, value: /tmp}
    - {name: ORT_DISABLE_TELEMETRY, value: "1"}
  ports:
    - {name: triton-metrics, containerPort: 8002}
  # The kubelet cannot reach loopback, so these run in the container.
  startupProbe:
    exec: {command: [curl, -fsS, --noproxy, "*", "http://127.0.0.1:8000/v2/health/ready"]}
    periodSeconds: 2
    timeoutSeconds: 5
    failureThreshold: {{ div $values.triton.startupSeconds 2 }}
  livenessProbe:
    exec: {command: [curl, -fsS, --noproxy, "*", "http://127.0.0.1:8000/v2/health/live"]}
    timeoutSeconds: 8
  {{- include "phrasewright.resources" (dict "root" .root "resources" $values.triton.resources "runsGraphs" true) | nindent 2 }}
  securityContext: {{ toJson $values.securityContext }}
  terminationMessagePolicy: FallbackToLogsOnError
  volumeMounts: {{- include "phrasewright.modelMounts" .root | nindent 4 }}
{{- end }}
{{- end }}

{{- define "phrasewright.decoderArguments" -}}
{{- if eq .Values.engine "triton" -}}
- --triton=127.0.0.1:8001
- --device=cpu
{{- else -}}
- --device={{ .Values.device }}
{{- end }}
{{- range .Values.decoder.patterns }}
{{- include "phrasewright.literal" (list (printf "--pattern=%s" .)) }}
{{- end }}
{{- if not .Values.decoder.identifiers }}
- --no-identifiers
{{- end }}
{{- if not (include "phrasewright.judge" .) }}
- --no-judge
{{- end }}
{{- with .Values.drafts }}
{{- if .url }}
{{- include "phrasewright.literal" (list (printf "--draft-url=%s" .url) (printf "--draft-model=%s" .model)) }}
- --draft-below={{ .below }}
{{- if .only }}
- --draft-only
{{- end }}
{{- if .keySecret }}
- --draft-key-file=/secrets/drafts/key
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* It ends in the list of mounts, so that a caller can add to that. */}}
{{- define "phrasewright.decoder" -}}
{{ include "phrasewright.image" . }}
{{- $resources := deepCopy .Values.decoder.resources }}
{{- $megabytes := add 512 (mul 384 .Values.decoder.processes .Values.decoder.threads) }}
{{- if include "phrasewright.judge" . }}
{{- $megabytes = add $megabytes (mul 384 .Values.decoder.processes) }}
{{- end }}
{{- $requests := $resources.requests | default dict }}
{{- $limits := $resources.limits | default dict }}
{{- if not (or $requests.memory $limits.memory) }}
{{- $_ := set $resources "requests" (set $requests "memory" (printf "%dMi" $megabytes)) }}
{{- $_ = set $resources "limits" (set $limits "memory" (printf "%dMi" (mul 2 $megabytes))) }}
{{- else }}
{{- /* Whoever sets one of the two keeps the other as it always was. */}}
{{- $resources = merge $resources (dict "requests" (dict "memory" "2Gi") "limits" (dict "memory" "4Gi")) }}
{{- end }}
{{ include "phrasewright.resources" (dict "root" . "resources" $resources "runsGraphs" (eq .Values.engine "embedded")) }}
securityContext: {{ toJson .Values.securityContext }}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  {{- include "phrasewright.modelMounts" . | nindent 2 }}
  {{- if include "phrasewright.hasGlossaries" . }}
  - {name: glossaries, mountPath: /glossaries, readOnly: true, subPath: {{ toJson .Values.glossaries.subPath }}}
  {{- end }}
  {{- if .Values.drafts.keySecret }}
  - {name: drafts, mountPath: /secrets/drafts, readOnly: true}
  {{- end }}
  {{- range .Values.extraVolumeMounts }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

{{- define "phrasewright.volumes" -}}
- {name: tmp, emptyDir: {}}
- {name: models, emptyDir: {}}
{{- with .Values.drafts.keySecret }}
- {name: drafts, secret: {secretName: {{ quote . }}}}
{{- end }}
{{- range .Values.extraVolumes }}
- {{ toJson . }}
{{- end }}
{{- with .Values.modelVolume.source }}
- {{ merge (dict "name" "model-volume") . | toJson }}
{{- end }}
{{- with .Values.glossaries }}
{{- if .volume }}
- {{ merge (dict "name" "glossaries") .volume | toJson }}
{{- else if or .files .configMap }}
- {name: glossaries, configMap: {name: {{ .configMap | default (printf "%s-glossaries" (include "phrasewright.name" $)) | quote }}}}
{{- end }}
{{- end }}
{{- end }}
