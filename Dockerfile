# docker build -t phrasewright .                        the decoder, for CPUs and in front of Triton
# docker build -t phrasewright-cuda --target cuda .     the decoder with its own GPU engine
# --build-arg MODELS=phrasewright-software              with those models in it, for a cluster with no way out
FROM python:3.11-slim-bookworm AS build
# For the native operators and the compiled search.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
RUN python -m venv /opt/phrasewright
ENV PATH=/opt/phrasewright/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY pyproject.toml setup.py README.md ./
COPY client client
COPY decoder decoder
COPY export export
COPY model_repository model_repository
RUN pip install .
# Hub names, with spaces between them. Triton on a GPU and the cuda target take float16.
ARG MODELS=""
ARG PRECISIONS=int8
RUN mkdir /opt/phrasewright/baked && for model in $MODELS; do for precision in $PRECISIONS; do \
      bundle=$(PHRASEWRIGHT_CACHE=/tmp/cache phrasewright export --model="$model" --precision="$precision") \
      && mv "$bundle" /opt/phrasewright/baked/ || exit 1; \
    done; done && chmod -R a+rX /opt/phrasewright/baked

FROM build AS build-cuda
# The two packages share one import name.
RUN pip uninstall --yes onnxruntime && pip install "onnxruntime-gpu[cuda,cudnn]"

FROM python:3.11-slim-bookworm AS base
# A new named volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 1000 --home-dir /tmp phrasewright && install -d -o 1000 -g 1000 /models /glossary-store
ENV PATH=/opt/phrasewright/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1 ORT_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_TELEMETRY=1
ENV PHRASEWRIGHT_BAKED=/opt/phrasewright/baked
USER 1000:1000
EXPOSE 50051 8080 9090
ENTRYPOINT ["phrasewright"]
CMD ["serve", "--listen=0.0.0.0:50051", "--metrics=0.0.0.0:9090"]

FROM base AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility PHRASEWRIGHT_DEVICE=cuda
COPY --from=build-cuda /opt/phrasewright /opt/phrasewright

FROM base AS cpu
COPY --from=build /opt/phrasewright /opt/phrasewright
