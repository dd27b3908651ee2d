"""The service's throughput and latency for callers that send one sentence at a time, and its memory over a long run.

It needs the `test` extra too. Its Triton runs on the CPU, with the backend that `.ci/triton-backend` builds.
"""

import argparse
import asyncio
import itertools
import os
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks import data
from benchmarks.engines import Run, prepare
from benchmarks.isolated import processor, run_isolated
from phrasewright.catalog import DEFAULT_MODEL
from phrasewright_client import AsyncClient, Client, Segment
from tests.servers import Service, Triton


async def closed_loop(address: str, segments: list[Segment], callers: int) -> tuple[float, list[float]]:
    waiting, latencies = iter(segments), []

    async def caller() -> None:
        async with AsyncClient(address) as client:
            for segment in waiting:
                start = time.perf_counter()
                await client.translate(segment, to="de")
                latencies.append(time.perf_counter() - start)

    start = time.perf_counter()
    await asyncio.gather(*(caller() for _ in range(callers)))
    return len(segments) / (time.perf_counter() - start), latencies


def report_load(engine: str, service: Service, segments: list[Segment], file_speed: float) -> None:
    for callers, share in ((1, 8), (8, 2), (32, 1)):
        speed, latencies = asyncio.run(closed_loop(service.address, segments[::share], callers))
        percentiles = statistics.quantiles(latencies, n=100, method="inclusive")
        print(
            f"| {engine} | {callers} | {len(latencies)} | {speed:.1f} | {speed / file_speed:.0%} "
            f"| {1000 * percentiles[49]:.0f} | {1000 * percentiles[98]:.0f} |",
            flush=True,
        )


def report_memory(service: Service, texts: list[str], count: int) -> None:
    front = psutil.Process(service.process.pid)
    distinct = (f"{text} {number}" for number, text in enumerate(itertools.cycle(texts)))
    print("\nMB of all the service's processes, after each tenth of", count, "distinct segments:", end="")
    with Client(service.address) as client:
        for _ in range(10):
            client.translate_many(itertools.islice(distinct, count // 10), to="de")
            memory = sum(process.memory_full_info().pss for process in [front, *front.children(recursive=True)])
            print(f" {memory / 2**20:.0f}", end="", flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sentences", type=int, default=600, help="sent by 32 callers; fewer callers send a share")
    parser.add_argument("--memory-segments", type=int, default=10_000)
    parser.add_argument("--engines", nargs="+", choices=["embedded", "triton"], default=["embedded", "triton"])
    arguments = parser.parse_args()

    news = data.load(arguments.data, "newstest2013").segments
    segments, cores = data.spread(news, arguments.sentences), os.cpu_count()
    with tempfile.TemporaryDirectory() as folder:
        scratch, run = Path(folder), Run("phrasewright", workers=cores)
        bundle = prepare(scratch, DEFAULT_MODEL, run)
        file_speed = len(segments) / run_isolated(bundle, run, [segments]).seconds[0]
        print(f"{processor()}\nThe same sentences as a file: {file_speed:.1f} a second\n")
        print("| Engine | Callers | Calls | Sentences/s | Of the file's | p50 ms | p99 ms |" + "\n|" + "---|" * 7)
        if "triton" in arguments.engines:
            with (
                Triton(scratch, bundle / "models") as triton,
                Service(scratch, "--model", bundle, "--triton", triton.address, "--processes", cores) as service,
            ):
                report_load("triton", service, segments[::2], file_speed)
        if "embedded" in arguments.engines:
            with Service(scratch, "--model", bundle, "--processes", cores) as service:
                service.search_processes(cores)
                report_load("embedded", service, segments, file_speed)
                if arguments.memory_segments:
                    strings = data.load(arguments.data, "focus-ios").plain_sources
                    report_memory(service, strings, arguments.memory_segments)


if __name__ == "__main__":
    main()
