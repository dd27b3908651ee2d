"""How long Weblate's batches of twenty interface strings take over HTTP. It waits five seconds for one."""

import argparse
import html
import re
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx

from benchmarks.data import load
from benchmarks.isolated import processor
from tests.servers import Service

_BATCH, _TIME_OUT = 20, 5.0
_PLACEHOLDER = re.compile(r"%(?:\d\$)?[@ds]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    strings = load(parser.parse_args().data, "focus-ios").plain_sources
    as_xml = [_PLACEHOLDER.sub(lambda match: f'<x id="{match.start()}"></x>', html.escape(text)) for text in strings]
    as_text = [_PLACEHOLDER.sub(lambda match: f"[X{match.start()}X]", text) for text in strings]
    requests = {
        "/v2/translate": ("text", as_xml, {"target_lang": "DE", "tag_handling": "xml", "ignore_tags": ["x"]}),
        "/translate": ("q", as_text, {"source": "en", "target": "de"}),
    }
    print(processor())
    with tempfile.TemporaryDirectory() as scratch, Service(Path(scratch), "--http", "0", "--processes", 2) as service:
        service.search_processes(2)
        for path, (name, texts, fields) in requests.items():
            batches = [texts[start : start + _BATCH] for start in range(0, len(texts) - _BATCH + 1, _BATCH)]
            seconds = []
            for batch in [*batches, sorted(texts, key=len)[-_BATCH:]]:
                url, start = f"http://{service.addresses['http']}{path}", time.perf_counter()
                httpx.post(url, json={name: batch, **fields}, trust_env=False, timeout=60).raise_for_status()
                seconds.append(time.perf_counter() - start)
            figures = {"median": median(seconds[:-1]), "worst": max(seconds[:-1]), "the twenty longest": seconds[-1]}
            shares = (f"{label} {value:.2f} s ({value / _TIME_OUT:.0%})" for label, value in figures.items())
            print(f"{path}, {len(batches)} batches, with the share of the time-out: {', '.join(shares)}")


if __name__ == "__main__":
    main()
