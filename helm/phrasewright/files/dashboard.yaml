# templates/monitoring.yaml lays the panels out. Each query's key is its legend.
schemaVersion: 39
refresh: 30s
time: {from: now-3h, to: now}
templating:
  list: [{name: datasource, label: Data source, type: datasource, query: prometheus}]
panels:
  - title: Calls
    unit: reqps
    queries:
      "{{status}}": sum by (status) (rate(phrasewright_calls_total{SCOPE}[$__rate_interval]))
  - title: Duration of a call
    unit: s
    queries:
      median: histogram_quantile(0.5, sum by (le) (rate(phrasewright_call_seconds_bucket{SCOPE,method!="TranslateStream"}[$__rate_interval])))
      95th percentile: histogram_quantile(0.95, sum by (le) (rate(phrasewright_call_seconds_bucket{SCOPE,method!="TranslateStream"}[$__rate_interval])))
  - title: Segments
    unit: ops
    queries:
      "{{model}} {{outcome}}": sum by (model, outcome) (rate(phrasewright_segments_total{SCOPE}[$__rate_interval]))
      warnings: sum(rate(phrasewright_warnings_total{SCOPE}[$__rate_interval]))
  - title: Places taken in the queue
    unit: short
    queries:
      "{{pod}}": phrasewright_queue_depth{SCOPE}
  - title: Sentences in a step
    unit: short
    queries:
      mean: sum(rate(phrasewright_batch_sentences_sum{SCOPE}[$__rate_interval])) / sum(rate(phrasewright_batch_sentences_count{SCOPE}[$__rate_interval]))
  - title: Busy search threads
    unit: short
    queries:
      waiting for the engine: sum(rate(phrasewright_engine_seconds_total{SCOPE}[$__rate_interval]))
      searching: sum(rate(phrasewright_search_seconds_total{SCOPE}[$__rate_interval]))
  - title: Tokens
    unit: ops
    queries:
      "{{side}}": sum by (side) (rate(phrasewright_tokens_total{SCOPE}[$__rate_interval]))
  - title: Pods
    unit: short
    queries:
      ready: sum(phrasewright_ready{SCOPE})
      search processes replaced in an hour: sum(increase(phrasewright_process_restarts_total{SCOPE}[1h]))
  - title: Time of a step in Triton
    unit: µs
    needsTriton: true
    queries:
      queued: sum(rate(nv_inference_queue_duration_us{SCOPE,model=~".*-step"}[$__rate_interval])) / sum(rate(nv_inference_request_success{SCOPE,model=~".*-step"}[$__rate_interval]))
      computing: sum(rate(nv_inference_compute_infer_duration_us{SCOPE,model=~".*-step"}[$__rate_interval])) / sum(rate(nv_inference_request_success{SCOPE,model=~".*-step"}[$__rate_interval]))
