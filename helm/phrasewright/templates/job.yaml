{{- define "phrasewright.jobSpec" -}}
{{- $job := .Values.job }}
{{- $model := first .Values.models }}
{{- range .Values.models }}
{{- if eq .name $job.model }}{{ $model = . }}{{ end }}
{{- end -}}
completionMode: Indexed
completions: {{ int $job.shards }}
parallelism: {{ int $job.parallelism }}
# A shard that starts again carries on from its journal.
backoffLimitPerIndex: {{ int $job.retries }}
podFailurePolicy:
  rules:
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
    - {action: FailIndex, onExitCodes: {containerName: decoder, operator: In, values: [2]}}  # a bad argument
template:
  metadata:
    labels: {{ merge (dict "app.kubernetes.io/component" "job") (include "phrasewright.selector" . | fromYaml) .Values.podLabels | toJson }}
    annotations:
      checksum/content: {{ include "phrasewright.contentChecksum" . | quote }}
      phrasewright/run: {{ toString $job.run | quote }}
      {{- with .Values.podAnnotations }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
  spec:
    restartPolicy: Never
    activeDeadlineSeconds: {{ int $job.podSeconds }}
    {{- include "phrasewright.podBasics" . | nindent 4 }}
    {{- include "phrasewright.placement" . | indent 4 }}
    initContainers: {{- include "phrasewright.initContainers" (dict "root" . "models" (list $model)) | indent 6 }}
    containers:
      - name: decoder
        command: [phrasewright, batch]
        args:
          {{- $arguments := list (printf "/texts/%s" $job.input) (printf "/texts/%s" $job.output) }}
          {{- $arguments = append $arguments (printf "--model=%s" (include "phrasewright.bundle" $model)) }}
          {{- with $job.glossary }}{{ $arguments = append $arguments (printf "--glossary=/glossaries/%s" .) }}{{ end }}
          {{- include "phrasewright.literal" $arguments | indent 10 }}
          - --shard=$(SHARD)/{{ int $job.shards }}
          - --to={{ join "," $job.to }}
          {{- with $job.from }}
          - --from={{ . }}
          {{- end }}
          - --threads={{ mul .Values.decoder.processes .Values.decoder.threads }}
          {{- include "phrasewright.decoderArguments" . | nindent 10 }}
          {{- include "phrasewright.literal" $job.extraArgs | indent 10 }}
        env:
          - name: SHARD
            valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
          {{- include "phrasewright.environment" . | nindent 10 }}
        {{- include "phrasewright.decoder" . | nindent 8 }}
          - {name: work, mountPath: /texts}
    volumes:
      {{- include "phrasewright.volumes" . | nindent 6 }}
      - {{ merge (dict "name" "work") $job.volume | toJson }}
{{- end }}

{{- if .Values.job.enabled }}
{{- $spec := include "phrasewright.jobSpec" . }}
apiVersion: batch/v1
kind: Job
metadata:
  # A job cannot be changed, so an upgrade that changes it replaces it.
  name: {{ include "phrasewright.name" . }}-job-{{ sha256sum $spec | trunc 8 }}
  labels: {{- include "phrasewright.labels" . | nindent 4 }}
spec: {{- nindent 2 $spec }}
{{- end }}
