"""Interface strings of three applications that no model of ours has seen: quality, formality, memory, confidence."""

import argparse
import gzip
import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
from sacrebleu.metrics.chrf import CHRF

from phrasewright import InputError, Segment, Translation, Translator
from phrasewright.files.formats.document import Unit
from phrasewright.files.memories.memory import Memory, beside
from phrasewright.language.address import address_of
from phrasewright.running.fitting import CLOSE

PROJECTS = ("antennapod", "keepassxc", "kimai")
PARTS = ["quality", "confidence", "formality", "memory", "length"]


def read(path: Path) -> list[tuple[str, str]]:
    return [(row["source"], row["target"]) for row in map(json.loads, gzip.decompress(path.read_bytes()).splitlines())]


def chrf(results: list[Translation], references: list[str]) -> float:
    return CHRF().corpus_score([each.text for each in results], [references]).score


class Benchmark:
    def __init__(self, folder: Path, translator: Translator, to: str) -> None:
        self.folder, self.translator, self.to = folder, translator, to
        self.rows = [(project, *pair) for project in PROJECTS for pair in read(folder / f"{project}.{to}.jsonl.gz")]
        self.references = [target for *_, target in self.rows]
        self.results = self.translate([Segment(source) for _, source, _ in self.rows])

    def translate(self, segments: list[Segment], **options: str) -> list[Translation]:
        """One that fails counts as empty."""
        results = self.translator.translate_many(segments, to=self.to, **options)
        return [Translation("", 0, (), (), confidence=0) if isinstance(each, InputError) else each for each in results]

    def quality(self) -> str:
        same = np.mean([each.text == target for each, target in zip(self.results, self.references, strict=True)])
        failed = sum(not each.text for each in self.results)
        return f"chrF {chrf(self.results, self.references):.1f}, {same:.1%} identical, {failed} failed"

    def judged(self) -> np.ndarray:
        """[strings, 2]: confidence and whether it is close, the surest last."""
        score = CHRF().sentence_score
        pairs = zip(self.results, self.references, strict=True)
        rows = np.array([(each.confidence, score(each.text, [target]).score >= CLOSE) for each, target in pairs], float)
        return rows[rows[:, 0].argsort(kind="stable")]

    def bins(self) -> np.ndarray:
        return np.array([part.mean(axis=0) for part in np.array_split(self.judged(), 10)])

    def confidence(self) -> str:
        rows = self.judged()
        passing = (
            f"{least}: {(rows[:, 0] >= least).mean():.0%} pass, {rows[rows[:, 0] >= least, 1].mean():.0%} close"
            for least in (0.3, 0.5, 0.7, 0.8)
        )
        error, surest = np.abs(np.diff(self.bins())).mean(), rows[-len(rows) // 4 :, 1].mean()
        return f"{surest:.1%} of the surest quarter are close; calibration error {error:.3f}; {'; '.join(passing)}"

    def formality(self) -> str:
        sources = [source for _, source, _ in self.rows if re.search(r"(?i)\byour?\b", source)]
        lines = []
        for form in ("formal", "informal"):
            results = self.translate(list(map(Segment, sources)), formality=form)
            found = Counter(address_of(s, each.text, self.to) for s, each in zip(sources, results, strict=True))
            other = len(sources) - found[form] - found[None]
            lines.append(f"{form} {found[form] / len(sources):.1%}, other {other / len(sources):.1%}")
        return f"of {len(sources)} strings: {'; '.join(lines)}"

    def memory(self) -> str:
        """Strings with no exact match in their own application's memory. The next application's is unrelated."""
        memories = {project: Memory() for project in PROJECTS}
        for project, memory in memories.items():
            for source, target in read(self.folder / f"{project}.{self.to}.memory.jsonl.gz"):
                memory.add(Unit(Segment(source), 0, existing=target))
        units = {n: Unit(Segment(source), 0) for n, (_, source, _) in enumerate(self.rows)}
        units = {n: unit for n, unit in units.items() if not memories[self.rows[n][0]].find(unit)}
        references = [self.references[n] for n in units]
        lines = [f"{len(units)} strings: chrF {chrf([self.results[n] for n in units], references):.1f}"]
        for name, shift in (("own", 0), ("unrelated", 1)):
            chosen = {project: memories[PROJECTS[(i + shift) % 3]] for i, project in enumerate(PROJECTS)}
            pairs = [(unit, chosen[self.rows[n][0]]) for n, unit in units.items()]
            steered = self.translate([beside(unit.segment, each.similar(unit)) for unit, each in pairs])
            lines.append(f"{name} memory {chrf(steered, references):.1f}")
        return ", ".join(lines)

    def length(self) -> str:
        """Where the reference is up to 30% shorter than our text, and its length is the limit."""
        pairs = enumerate(zip(self.results, self.references, strict=True))
        chosen = [n for n, (ours, theirs) in pairs if 0.7 * len(ours.text) <= len(theirs) < len(ours.text)]
        references = [self.references[n] for n in chosen]
        limited = self.translate([Segment(self.rows[n][1], max_length=len(self.references[n])) for n in chosen])
        fit = np.mean([len(each.text) <= len(theirs) for each, theirs in zip(limited, references, strict=True)])
        before = chrf([self.results[n] for n in chosen], references)
        return f"{fit:.0%} of {len(chosen)} fit; chrF from {before:.1f} to {chrf(limited, references):.1f}"


def draw(bins: dict[str, np.ndarray], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(5, 4.4), layout="constrained")
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--")
    for (language, points), marker in zip(bins.items(), "os^", strict=False):
        axes.plot(*points.T, marker=marker, label=language)
    axes.set(xlabel="Mean confidence of a tenth of the strings", ylabel=f"Share that reach chrF {CLOSE}")
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--to", nargs="+", default=["de", "fr", "ro"])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--chart", type=Path, help="draw the calibration into this SVG or PNG file")
    parser.add_argument("--outputs", type=Path, help="write the translations into this folder, for reading")
    arguments = parser.parse_args()
    bins = {}
    with Translator(arguments.model) as translator:
        for to in arguments.to:
            benchmark = Benchmark(arguments.data / "software/dev", translator, to)
            for part in arguments.parts:
                print(f"{to} {part}: {getattr(benchmark, part)()}", flush=True)
            bins[to] = benchmark.bins() if arguments.chart else None
            if arguments.outputs:
                rows = [
                    [*row, each.text, each.confidence]
                    for row, each in zip(benchmark.rows, benchmark.results, strict=True)
                ]
                (arguments.outputs / f"{to}.json").write_text(json.dumps(rows))
    if arguments.chart:
        draw(bins, arguments.chart)


if __name__ == "__main__":
    main()
