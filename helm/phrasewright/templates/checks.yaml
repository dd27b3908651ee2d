{{- /* What values.schema.json cannot say, or cannot say readably. */ -}}
{{- $values := .Values }}
{{- if not (or $values.server.enabled $values.job.enabled) }}
{{- fail "server.enabled and job.enabled are both false, so there is nothing to install" }}
{{- end }}
{{- if ne (empty $values.drafts.url) (empty $values.drafts.model) }}
{{- fail "drafts.url and drafts.model go together" }}
{{- end }}
{{- if and $values.drafts.only (or (not $values.drafts.url) (eq $values.engine "triton")) }}
{{- fail "drafts.only needs drafts.url, and engine: embedded" }}
{{- end }}
{{- $names := list }}
{{- $origins := list }}
{{- range $index, $model := $values.models }}
{{- if ne 1 (len (compact (list .hub .checkpoint .bundle))) }}
{{- fail (printf "models[%d] needs exactly one of hub, checkpoint and bundle" $index) }}
{{- end }}
{{- if and (not .hub) (not $values.modelVolume.source) }}
{{- fail (printf "modelVolume.source is needed, since models[%d] is a folder" $index) }}
{{- end }}
{{- if has .name $names }}
{{- fail (printf "models[%d].name: two models are named %s" $index .name) }}
{{- end }}
{{- $origin := .hub | default (printf "/%v" (.checkpoint | default .bundle)) }}
{{- if has $origin $origins }}
{{- fail (printf "models[%d] is the same model as an earlier one" $index) }}
{{- end }}
{{- $origins = append $origins $origin }}
{{- $names = append $names .name }}
{{- end }}
{{- if and (eq $values.precision "int8") (eq $values.device "cuda") }}
{{- fail "precision int8 runs only on the CPU: set device to cpu, or precision to float16" }}
{{- end }}
{{- if and (eq $values.precision "float16") (eq $values.device "cpu") }}
{{- fail "precision float16 needs a GPU: set device to cuda, or precision to int8" }}
{{- end }}
{{- with $values.glossaries }}
{{- if gt (len (compact (list .files .configMap .volume))) 1 }}
{{- fail "glossaries.files, glossaries.configMap and glossaries.volume exclude each other" }}
{{- end }}
{{- if and .subPath (not .volume) }}
{{- fail "glossaries.subPath needs glossaries.volume" }}
{{- end }}
{{- end }}
{{- if and (or $values.http.ingress.host $values.http.glossary) (not $values.http.enabled) }}
{{- fail "http.ingress.host and http.glossary need http.enabled" }}
{{- end }}
{{- $isExposed := or $values.http.ingress.host (ne $values.service.type "ClusterIP") }}
{{- $hasCredentials := or $values.tokens.secret $values.tls.clientCaSecret }}
{{- if and $values.server.enabled $isExposed (not $hasCredentials) (not $values.allowUnauthenticated) }}
{{- fail "an Ingress, or a Service that is no ClusterIP, would let anyone use the server: set tokens.secret or tls.clientCaSecret, or allowUnauthenticated: true if that is meant" }}
{{- end }}
{{- $stems := list }}
{{- range $file, $_ := $values.glossaries.files }}
{{- $stem := trimSuffix (ext $file) $file }}
{{- if has $stem $stems }}{{ fail (printf "glossaries.files: two are named %s" $stem) }}{{ end }}
{{- $stems = append $stems $stem }}
{{- end }}
{{- range compact (splitList "," $values.http.glossary) }}
{{- $name := splitList "=" . | last | trim }}
{{- if not (or $values.glossaries.configMap $values.glossaries.volume (has $name $stems)) }}
{{- fail (printf "http.glossary: glossaries has none named %s" $name) }}
{{- end }}
{{- end }}
{{- if and $values.http.enabled (eq (int $values.http.port) (int $values.service.port)) }}
{{- fail "http.port must differ from service.port" }}
{{- end }}
{{- if and $values.glossaryStore.volume (not (pick $values.glossaryStore.volume "persistentVolumeClaim" "csi" "nfs" "hostPath")) }}
{{- fail "glossaryStore.volume must be writable and outlive a pod, as a persistentVolumeClaim does" }}
{{- end }}
{{- if and $values.tls.clientCaSecret (not $values.tls.secret) }}
{{- fail "tls.clientCaSecret needs tls.secret" }}
{{- end }}
{{- if and (has (toString $values.server.maxSurge) (list "0" "0%")) (has (toString $values.server.maxUnavailable) (list "0" "0%")) }}
{{- fail "server.maxSurge and server.maxUnavailable cannot both be 0" }}
{{- end }}
{{- with $values.autoscaling }}
{{- if and .enabled (gt (int .minReplicas) (int .maxReplicas)) }}
{{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas" }}
{{- end }}
{{- if and .enabled (not .cpuPercent) (not .queueDepth) }}
{{- fail "autoscaling.cpuPercent or autoscaling.queueDepth must be above 0" }}
{{- end }}
{{- if and .enabled .cpuPercent (not (dig "requests" "cpu" "" $values.decoder.resources)) }}
{{- fail "autoscaling.cpuPercent needs decoder.resources.requests.cpu" }}
{{- end }}
{{- end }}
{{- if and $values.monitoring.alerts (not $values.server.enabled) }}
{{- fail "monitoring.alerts needs server.enabled" }}
{{- end }}
{{- with $values.job }}
{{- if .enabled }}
{{- if not .volume }}{{ fail "job.volume is needed: a volume that all shards can write to" }}{{ end }}
{{- if not .to }}{{ fail "job.to is needed: a list of target languages, such as [de]" }}{{ end }}
{{- if eq (clean .input) (clean .output) }}{{ fail "job.output must differ from job.input" }}{{ end }}
{{- if and .model (not (has .model $names)) }}
{{- fail (printf "job.model: no entry of models is named %s" .model) }}
{{- end }}
{{- if and .glossary (not (include "phrasewright.hasGlossaries" $)) }}
{{- fail "job.glossary needs glossaries.files, glossaries.configMap or glossaries.volume" }}
{{- end }}
{{- if and .glossary $values.glossaries.files (not (contains "{lang}" .glossary)) (not (hasKey $values.glossaries.files .glossary)) }}
{{- fail (printf "job.glossary: glossaries.files has no %s" .glossary) }}
{{- end }}
{{- end }}
{{- end }}
