groups:
  - name: phrasewright
    rules:
      - alert: PhrasewrightDown
        expr: absent(phrasewright_ready{SCOPE} == 1)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: No pod of RELEASE can translate.}
      - alert: PhrasewrightPodNotReady
        expr: phrasewright_ready{SCOPE} == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.pod }} cannot translate. Its log names the problem, which is often Triton."}
      - alert: PhrasewrightCallsFail
        expr: >-
          sum(rate(phrasewright_calls_total{SCOPE,status=~"INTERNAL|UNAVAILABLE"}[5m]))
          / sum(rate(phrasewright_calls_total{SCOPE}[5m])) > 0.02
        for: 10m
        labels: {severity: critical}
        annotations: {summary: Over 2% of calls to RELEASE fail on the server's side.}
      - alert: PhrasewrightOverloaded
        expr: >-
          sum(rate(phrasewright_calls_total{SCOPE,status="RESOURCE_EXHAUSTED"}[5m]))
          / sum(rate(phrasewright_calls_total{SCOPE}[5m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations: {summary: RELEASE refuses over 5% of calls for a full queue. Add replicas.}
      - alert: PhrasewrightSlow
        expr: >-
          histogram_quantile(0.95,
          sum by (le) (rate(phrasewright_call_seconds_bucket{SCOPE,method!="TranslateStream"}[10m]))) > SLOW_SECONDS
        for: 15m
        labels: {severity: warning}
        annotations: {summary: One call in twenty to RELEASE takes over SLOW_SECONDS seconds.}
      - alert: PhrasewrightProcessesDie
        expr: increase(phrasewright_process_restarts_total{SCOPE}[30m]) > 2
        labels: {severity: warning}
        annotations: {summary: "Search processes keep dying in {{ $labels.pod }}. Check its memory limit."}
