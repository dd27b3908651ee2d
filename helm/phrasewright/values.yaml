# The decoder's image. None is published: build the Dockerfile and push it, as docs/guides/kubernetes.md shows.
image:
  repository: phrasewright
  tag: ""  # default: the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []
fullnameOverride: ""

# triton runs the graphs in a Triton container beside the decoder; embedded runs them in the decoder.
engine: triton
# cuda gives the engine's container a GPU. With the embedded engine it needs the Dockerfile's cuda target.
device: cuda
gpuResource: nvidia.com/gpu
precision: ""  # of exported models; default: float16 for cuda, int8 for cpu

# Each has a name and one of:
#   hub: a hub name or the default model's, which an init container fetches and exports
#   checkpoint: a folder in modelVolume, which an init container exports
#   bundle: a folder in modelVolume, served as it is
models:
  - name: software
    hub: phrasewright-software
modelVolume:
  source: {}  # any volume source, such as {persistentVolumeClaim: {claimName: models}}
  revision: ""  # change it when the volume's content changes, to roll the pods
export:
  hubTokenSecret: ""  # a Secret with the key `token`, for private models
  resources:
    requests: {cpu: "1", memory: 2Gi}
    limits: {memory: 4Gi}

# One of files, configMap and volume. Every file in it is served under its name without the extension.
glossaries:
  files: {}  # such as {house.csv: "computer,Rechner"}
  configMap: ""
  volume: {}  # any volume source
  subPath: ""  # a folder in that volume
  revision: ""  # change it when the volume's content changes, to roll the pods

decoder:
  processes: 4  # search processes; give each a core
  threads: 1  # batches at once in each
  patterns: []  # regular expressions for placeholders of your own
  identifiers: true  # false lets the model translate snake_case and CamelCase
  # Unless memory is set here, it asks for 512Mi and 384Mi more for each process, and may use twice that.
  resources:
    requests: {cpu: "4"}
# For the init containers and the decoder, such as HTTPS_PROXY or HF_ENDPOINT.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []  # in the decoder's container

serviceAccount:
  create: true
  name: ""  # default: the release's
  annotations: {}

triton:
  image: nvcr.io/nvidia/tritonserver:26.07-py3
  cudaPoolMegabytes: 5000  # about 1,000 for each of processes x threads
  startupSeconds: 600
  extraArgs: []
  resources:
    requests: {cpu: "2", memory: 4Gi}
    limits: {memory: 8Gi}

server:
  enabled: true
  replicas: 1
  listenHost: 0.0.0.0  # "[::]" in an IPv6 cluster; Triton's metrics stay on IPv4
  maxQueue: 4096
  # Clients then connect again, and so find new replicas. Running calls are not cut off.
  maxConnectionSeconds: 300
  startupSeconds: 300
  stopDelaySeconds: 5  # a stopping pod still takes calls while its address is withdrawn
  drainSeconds: 25
  # A new pod must be ready before an old one stops, so an upgrade needs one spare GPU. Without one, swap these two.
  maxSurge: 1
  maxUnavailable: 0
  extraArgs: []

service:
  type: ClusterIP
  port: 50051
  annotations: {}

# LibreTranslate's and DeepL's APIs and the page to try them, on the same Service, with the same TLS and tokens.
http:
  enabled: false
  port: 8080
  glossary: ""  # for requests that name none: the name of one of the glossaries, or LANG=NAME, with commas between several
  corsOrigins: []  # of other sites whose pages may call
  ingress:
    host: ""  # set it to get an Ingress
    className: ""
    tlsSecret: ""
    annotations: {}
# Where DeepL's clients store glossaries: a volume source that all replicas can write to. Without one, they cannot.
glossaryStore:
  volume: {}

tls:
  secret: ""  # with tls.crt and tls.key, and for `helm test` ca.crt
  clientCaSecret: ""  # with ca.crt; clients then need certificates
tokens:
  secret: ""  # with the key `tokens`: one bearer token on each line, and after it maybe team=NAME
# Allows an Ingress, a NodePort or a LoadBalancer although neither tokens nor client certificates are required.
allowUnauthenticated: false
# Settings for teams, such as {web: {share: 2, characters_per_minute: 600000, certificates: [web.example.org]}}
teams: {}

# Drafts from a language model, for the server and the job. A team's text is sent only with `drafts: true` in `teams`.
drafts:
  url: ""  # an OpenAI-compatible endpoint, ending in /v1
  model: ""
  keySecret: ""  # a Secret with the entry `key`
  below: 0.5
  only: false  # no translation model; needs `engine: embedded`

# The judge checks a draft's meaning, and gives a confidence where the model has none. A pod fetches it from the hub when it
# starts, and each process needs 384Mi more. With `auto`, it is on if drafts.url is set. The other values are true and false.
judge: auto

disruptionBudget:
  enabled: true
  maxUnavailable: 1

autoscaling:
  enabled: false
  minReplicas: 1
  maxReplicas: 4
  cpuPercent: 70  # of the decoder's request; 0 turns it off
  queueDepth: 0  # places for each pod; needs a custom metrics adapter; 0 turns it off

networkPolicy:
  enabled: false
  clients:  # peers that may call the service; with an Ingress, add its controller
    - podSelector: {}
  monitoring:  # peers that may read the metrics
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}

monitoring:
  serviceMonitor: false
  alerts: false
  dashboard: false  # a ConfigMap for Grafana's sidecar
  interval: 30s
  labels: {}  # those that your Prometheus selects by
  slowSeconds: 5  # the 95th percentile that raises an alert

# An Indexed Job over `phrasewright batch --shard`.
job:
  enabled: false
  volume: {}  # any volume source that all shards can write to
  input: input  # folders in that volume
  output: output
  to: []
  from: ""
  model: ""  # a name from models; default: the first
  glossary: ""  # a file among the glossaries
  shards: 2
  parallelism: 2
  retries: 3  # for each shard
  podSeconds: 43200  # a pod that takes longer, as when its Triton cannot start, counts as a failed try
  run: ""  # change it to run the same job again
  schedule: ""  # such as "@daily" or "0 3 * * *"; it makes a CronJob in place of the Job
  timeZone: ""
  # Each of these that is set takes the place of the decoder's, or of the top-level value of that name.
  processes: 0
  resources: {}
  priorityClassName: ""
  nodeSelector: {}
  affinity: {}
  tolerations: []
  extraArgs: []

test:
  to: de
  from: ""
  text: Close the <b>door</b>.
  clientCertificateSecret: ""  # with tls.crt and tls.key, if tls.clientCaSecret is set

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
podAnnotations: {}
podLabels: {}
runtimeClassName: ""
priorityClassName: ""
nodeSelector: {}
affinity: {}
tolerations: []  # with device cuda, the taint named by gpuResource is tolerated too
