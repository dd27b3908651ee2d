"""For whoever has a GPU: checks the engine against the CPU, times it beside CTranslate2, and writes a report."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path

import sacrebleu

from benchmarks.engines import Run, prepare
from benchmarks.isolated import processor, run_isolated
from phrasewright import Segment, Translator
from phrasewright.catalog import DEFAULT_MODEL

ROOT = Path(__file__).parents[1]
PACKAGES = ("phrasewright", "onnxruntime", "onnxruntime-gpu", "ctranslate2")


def sentences_of_the_manual() -> list[str]:
    """So that it needs no data."""
    lines = (line for path in sorted(ROOT.glob("docs/*.md")) for line in path.read_text("utf-8").splitlines())
    sentences = (each.strip() for line in lines for each in line.split(". "))
    return [
        f"{each}." for each in sentences if 30 < len(each) < 200 and each.replace(" ", "").replace(",", "").isalpha()
    ]


def output_of(*command: str) -> tuple[bool, str]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode == 0, done.stdout.strip() or done.stderr.strip()[-1000:]


def machine() -> Iterator[str]:
    yield f"- Processor: {processor()}"
    if shutil.which("nvidia-smi"):
        _, card = output_of("nvidia-smi", "--query-gpu=name,memory.total,driver_version", "--format=csv,noheader")
        yield f"- GPU: {card}"
    versions = {f"{each.name} {each.version}" for each in distributions() if each.name.lower() in PACKAGES}
    yield f"- Packages: {', '.join(sorted(versions))}"


def speeds(arguments: argparse.Namespace, texts: list[str]) -> Iterator[str]:
    with Translator(arguments.model) as translator:
        on_the_cpu = [each.text for each in translator.translate_many(texts, to="de")]
    segments = [Segment(text) for text in texts]
    yield "| Engine | Beam | Sentences/s | Ratio | BLEU against our CPU's beam 4 | Peak MB of the host |"
    yield "|---" * 6 + "|"
    with tempfile.TemporaryDirectory() as scratch:
        for beam in (1, 4):
            ours = Run("phrasewright", beam=beam, device=arguments.device)
            theirs = [replace(ours, engine="ctranslate2", batch=batch) for batch in (32, 128, 512)]
            timings = {
                run: run_isolated(prepare(Path(scratch), arguments.model, run), run, [segments])
                for run in (*theirs, ours)
            }
            best = min(theirs, key=lambda run: timings[run].seconds[0])
            for run in (best, ours):
                timing = timings[run]
                ratio = timings[best].seconds[0] / timing.seconds[0]
                bleu = sacrebleu.corpus_bleu(timing.outputs[0], [on_the_cpu]).score
                speed = len(texts) / timing.seconds[0]
                memory = timing.peak_megabytes
                yield f"| {run.engine} | {beam} | {speed:.1f} | {ratio:.2f} | {bleu:.1f} | {memory:.0f} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cuda runs both in float16")
    parser.add_argument("--text", type=Path, help="English sentences, one a line (default: from the manual)")
    parser.add_argument("--sentences", type=int, default=3000, help="at most")
    parser.add_argument("-o", "--output", type=Path, default=Path("gpu-report.md"))
    arguments = parser.parse_args()
    texts = arguments.text.read_text("utf-8-sig").splitlines() if arguments.text else sentences_of_the_manual()
    texts = [text for text in texts if text.strip()][: arguments.sentences]
    check = [
        sys.executable,
        "-m",
        "phrasewright",
        "check",
        f"--model={arguments.model}",
        f"--device={arguments.device}",
    ]
    has_passed, said = output_of(*check)
    lines = [f"# Phrasewright on {arguments.device}", "", *machine(), "", f"```\n{said}\n```", ""]
    if has_passed:
        lines += [f"{len(texts)} sentences into German.", "", *speeds(arguments, texts)]
    else:
        lines.append("The check failed, so nothing was timed.")
    report = "\n".join(lines) + "\n"
    arguments.output.write_text(report, encoding="utf-8")
    print(f"{report}\nThis is also in {arguments.output}.")
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
