"""Quality and guarantees with default settings, beside CTranslate2, which gets the text without tags or glossary."""

import argparse
import os
import tempfile
from pathlib import Path

import sacrebleu

from benchmarks import data, measures
from benchmarks.engines import DEFAULT_MODEL, Run, prepare
from benchmarks.isolated import processor, run_isolated
from phrasewright_client.segments import Segment

SETS = ["newstest2013", "iate414", *data.MARKUP_SETS, "focus-ios"]


def share(verdicts: list[bool]) -> str:
    return f"{sum(verdicts)} of {len(verdicts)}" + (f" ({sum(verdicts) / len(verdicts):.1%})" if verdicts else "")


def guarantees(name: str, evaluation: data.EvaluationSet, outputs: list[str], has_tags: bool) -> str:
    rows = list(zip(evaluation.segments, evaluation.references, outputs, strict=True))
    if name in data.MARKUP_SETS and has_tags:
        intact = [measures.tags_intact(segment.text, output) for segment, _, output in rows]
        placed = [verdict for _, reference, output in rows for verdict in measures.tag_placement(reference, output)]
        return f"tags intact in {share(intact)}; placed {share(placed)}"
    if name.startswith("iate"):
        verdicts = [verdict for s, ref, out in rows for verdict in measures.term_use(s.text, s.terms, ref, out)]
        return f"terms used {share([used for used, _ in verdicts])}; repeated {share([again for _, again in verdicts])}"
    kept = [verdict for segment, _, output in rows for verdict in measures.placeholders_kept(segment.text, output)]
    return f"placeholders kept {share(kept)}" if kept else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--limit", type=int, help="segments of each set")
    arguments = parser.parse_args()

    print(processor())
    print("| Set | Engine | BLEU | chrF | Segments/s | Peak MB | Guarantees |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.sets:
            evaluation = data.load(arguments.data, name, arguments.limit)
            references = [evaluation.plain(evaluation.references)]
            for engine in ("phrasewright", "ctranslate2"):
                ours = engine == "phrasewright"
                run = Run(engine, workers=os.cpu_count(), to="fr" if name.endswith("enfr") else "de")
                segments = evaluation.segments if ours else [Segment(text) for text in evaluation.plain_sources]
                timing = run_isolated(prepare(Path(scratch), arguments.model, run), run, [segments])
                outputs = timing.outputs[0]
                plain = evaluation.plain(outputs) if ours else outputs
                bleu, chrf = sacrebleu.corpus_bleu(plain, references), sacrebleu.corpus_chrf(plain, references)
                print(
                    f"| {name} | {engine} | {bleu.score:.2f} | {chrf.score:.1f} "
                    f"| {len(segments) / timing.seconds[0]:.1f} | {timing.peak_megabytes:.0f} "
                    f"| {guarantees(name, evaluation, outputs, ours)} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
