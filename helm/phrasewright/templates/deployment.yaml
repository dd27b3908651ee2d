{{- if .Values.server.enabled }}
{{- $server := .Values.server }}
{{- $secrets := dict "tls" .Values.tls.secret "client-ca" .Values.tls.clientCaSecret "tokens" .Values.tokens.secret }}
{{- $versions := list }}
{{- range $secrets }}
{{- with . }}
{{- $versions = append $versions (lookup "v1" "Secret" $.Release.Namespace . | dig "metadata" "resourceVersion" "") }}
{{- end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "phrasewright.name" . }}
  labels: {{- include "phrasewright.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int $server.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {{ pick $server "maxSurge" "maxUnavailable" | toJson }}
  progressDeadlineSeconds: {{ add 900 $server.startupSeconds .Values.triton.startupSeconds }}
  selector:
    matchLabels: {{- include "phrasewright.serverSelector" . | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "phrasewright.serverSelector" . | fromYaml) .Values.podLabels | toJson }}
      annotations:
        checksum/content: {{ include "phrasewright.contentChecksum" . | quote }}
        checksum/secret-versions: {{ join "," $versions | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "phrasewright.podBasics" . | nindent 6 }}
      {{- include "phrasewright.placement" . | indent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "phrasewright.serverSelector" . | nindent 14 }}
      terminationGracePeriodSeconds: {{ add $server.stopDelaySeconds $server.drainSeconds 15 }}
      initContainers: {{- include "phrasewright.initContainers" (dict "root" . "models" .Values.models) | indent 8 }}
      containers:
        - name: decoder
          command: [phrasewright, serve]
          args:
            - --listen={{ $server.listenHost }}:50051
            - --metrics={{ $server.listenHost }}:9090
            {{- range .Values.models }}
            {{- include "phrasewright.literal" (list (printf "--model=%s=%s" .name (include "phrasewright.bundle" .))) | indent 12 }}
            {{- end }}
            {{- if include "phrasewright.hasGlossaries" . }}
            - --glossary=/glossaries
            {{- end }}
            {{- if .Values.http.enabled }}
            - --http={{ $server.listenHost }}:8080
            {{- range .Values.http.corsOrigins }}
            - {{ printf "--cors-origin=%s" . | quote }}
            {{- end }}
            {{- range compact (splitList "," .Values.http.glossary) }}
            - {{ printf "--default-glossary=%s" (trim .) | quote }}
            {{- end }}
            {{- end }}
            - {{ if .Values.glossaryStore.volume }}--glossary-store=/glossary-store{{ else }}--max-stored-glossaries=0{{ end }}
            {{- include "phrasewright.decoderArguments" . | nindent 12 }}
            - --processes={{ int .Values.decoder.processes }}
            - --threads={{ int .Values.decoder.threads }}
            - --max-queue={{ int $server.maxQueue }}
            - --max-connection-seconds={{ int $server.maxConnectionSeconds }}
            - --drain-seconds={{ int $server.drainSeconds }}
            {{- if not (or .Values.tokens.secret .Values.tls.clientCaSecret) }}
            # checks.yaml has seen to it that the Service is the cluster's own, or that more is meant.
            - --allow-unauthenticated
            {{- end }}
            {{- if .Values.tls.secret }}
            - --tls-cert=/secrets/tls/tls.crt
            - --tls-key=/secrets/tls/tls.key
            {{- end }}
            {{- if .Values.tls.clientCaSecret }}
            - --tls-client-ca=/secrets/client-ca/ca.crt
            {{- end }}
            {{- if .Values.tokens.secret }}
            - --token-file=/secrets/tokens/tokens
            {{- end }}
            {{- if .Values.teams }}
            - --team-file=/teams/teams.toml
            {{- end }}
            {{- include "phrasewright.literal" $server.extraArgs | indent 12 }}
          env: {{- include "phrasewright.environment" . | nindent 12 }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9090}
            {{- if .Values.http.enabled }}
            - {name: http, containerPort: 8080}
            {{- end }}
          # The metrics port has neither TLS nor tokens, which a probe could not present.
          startupProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: {{ div $server.startupSeconds 2 }}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            timeoutSeconds: 8
          {{- with $server.stopDelaySeconds }}
          lifecycle:
            preStop:
              sleep: {seconds: {{ int . }}}
          {{- end }}
          {{- include "phrasewright.decoder" . | nindent 10 }}
            {{- if .Values.glossaryStore.volume }}
            - {name: glossary-store, mountPath: /glossary-store}
            {{- end }}
            {{- if .Values.teams }}
            - {name: teams, mountPath: /teams, readOnly: true}
            {{- end }}
            {{- range $name, $secret := $secrets }}
            {{- if $secret }}
            - {name: {{ $name }}, mountPath: /secrets/{{ $name }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        {{- include "phrasewright.volumes" . | nindent 8 }}
        {{- if .Values.teams }}
        - {name: teams, configMap: {name: {{ include "phrasewright.name" . }}-teams}}
        {{- end }}
        {{- with .Values.glossaryStore.volume }}
        - {{ merge (dict "name" "glossary-store") . | toJson }}
        {{- end }}
        {{- range $name, $secret := $secrets }}
        {{- if $secret }}
        - {name: {{ $name }}, secret: {secretName: {{ quote $secret }}}}
        {{- end }}
        {{- end }}
{{- end }}
