# Triton on one GPU, and the decoder in front of it: docker compose up --build
# After changing MODEL, discard the old export: docker compose down && docker volume rm phrasewright_models
name: phrasewright

x-confined: &confined
  user: "1000:1000"
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]

services:
  export:
    <<: *confined
    build: {context: ., target: cpu}
    command: [export, "--model=${MODEL:-phrasewright-software}", --precision=float16, --output=/models/bundle, --skip-existing]
    volumes: ["models:/models"]

  triton:
    <<: *confined
    image: nvcr.io/nvidia/tritonserver:26.07-py3
    entrypoint: [tritonserver]
    command:
      - --model-repository=/models/bundle/models
      - --disable-auto-complete-config
      - --http-address=127.0.0.1
      - --cuda-memory-pool-byte-size=0:5000000000
    environment: {HOME: /tmp, ORT_DISABLE_TELEMETRY: "1"}
    volumes: ["models:/models:ro"]
    networks: [engine]
    depends_on:
      export: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8000/v2/health/ready"]
      interval: 5s
      start_period: 10m
    restart: unless-stopped
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  # Compose stops it before Triton, which it depends on.
  decoder:
    <<: *confined
    build: {context: ., target: cpu}
    command:
      - serve
      - --listen=0.0.0.0:50051
      - --http=0.0.0.0:8080
      - --metrics=0.0.0.0:9090
      - --allow-unauthenticated  # its ports are published on loopback only
      - --allowed-host=decoder
      - --model=/models/bundle
      - --triton=triton:8001
      - --glossary-store=/glossary-store
    volumes: ["models:/models:ro", "glossaries:/glossary-store"]
    networks: [default, engine]
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080", "127.0.0.1:9090:9090"]
    depends_on:
      triton: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9090/readyz')"]
      interval: 10s
      start_period: 2m
    stop_grace_period: 35s
    restart: unless-stopped

networks:
  engine: {internal: true}
volumes:
  models: {}
  glossaries: {}
