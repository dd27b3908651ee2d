{{- if .Values.server.enabled }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "phrasewright.name" . }}-test
  labels:
    {{- include "phrasewright.labels" . | nindent 4 }}
    app.kubernetes.io/component: test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  activeDeadlineSeconds: 600
  {{- include "phrasewright.podBasics" . | nindent 2 }}
  containers:
    - name: translate
      {{- include "phrasewright.image" . | nindent 6 }}
      command:
        - sh
        - -ec
        - |
          text=$1; shift
          {{- if .Values.tokens.secret }}
          export PHRASEWRIGHT_TOKEN="`grep -m1 -E '^[[:space:]]*[^#[:space:]]' /secrets/tokens/tokens`"
          {{- end }}
          {{- if .Values.tls.secret }}
          if [ -s /secrets/tls/ca.crt ]; then set -- "$@" --tls-ca=/secrets/tls/ca.crt; else set -- "$@" --tls; fi
          {{- end }}
          translation=`printf '%s\n' "$text" | phrasewright translate --markup=html "$@"`
          printf '%s\n' "$translation"
          [ -n "$translation" ] && [ "$translation" != "$text" ]
        - test
      args:
        {{- include "phrasewright.literal" (list .Values.test.text) | indent 8 }}
        - --server={{ include "phrasewright.host" . }}:{{ int .Values.service.port }}
        - --to={{ .Values.test.to }}
        {{- with .Values.test.from }}
        - --from={{ . }}
        {{- end }}
        {{- if .Values.test.clientCertificateSecret }}
        - --tls-cert=/secrets/client/tls.crt
        - --tls-key=/secrets/client/tls.key
        {{- end }}
      env:
        - {name: HOME, value: /tmp}
      resources:
        requests: {cpu: 100m, memory: 256Mi}
        limits: {memory: 512Mi}
      securityContext: {{ toJson .Values.securityContext }}
      {{- $secrets := dict }}
      {{- with .Values.tokens.secret }}{{ $_ := set $secrets "tokens" (dict "secretName" .) }}{{ end }}
      {{- with .Values.test.clientCertificateSecret }}{{ $_ := set $secrets "client" (dict "secretName" .) }}{{ end }}
      {{- with .Values.tls.secret }}
      {{- $_ := set $secrets "tls" (dict "secretName" . "optional" true "items" (list (dict "key" "ca.crt" "path" "ca.crt"))) }}
      {{- end }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- range $name, $_ := $secrets }}
        - {name: {{ $name }}, mountPath: /secrets/{{ $name }}, readOnly: true}
        {{- end }}
  volumes:
    - {name: tmp, emptyDir: {}}
    {{- range $name, $secret := $secrets }}
    - {name: {{ $name }}, secret: {{ toJson $secret }}}
    {{- end }}
{{- end }}
