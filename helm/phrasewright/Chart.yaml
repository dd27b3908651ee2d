apiVersion: v2
name: phrasewright
description: Machine translation that guarantees tags, placeholders and glossary terms
type: application
version: 0.1.0
appVersion: 0.1.0
# For sidecar containers, the sleep action and retries for each index of a job.
kubeVersion: ">=1.30.0-0"
