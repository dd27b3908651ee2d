"""How often a recurring noun has its commonest translation, when `sync` starts an application from nothing."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.software import PROJECTS, read
from phrasewright.jobs.wording.nouns import mentions_in
from phrasewright.jobs.wording.roots import folded, root_of, words_in

LEAST_STRINGS = 5


def synced(sources: list[str], to: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "en.json").write_text(json.dumps({f"k{n}": text for n, text in enumerate(sources)}))
        for command in (["init", "--to", to], ["sync"]):
            subprocess.run([sys.executable, "-m", "phrasewright", *command], cwd=folder, capture_output=True)
        texts = json.loads(Path(folder, f"{to}.json").read_text())
    return [texts.get(f"k{n}", "") for n in range(len(sources))]


def consistency(sources: list[str], texts: list[str], to: str) -> float:
    """A noun's translation is the root that goes best with it, by Dice's coefficient, on either side alike."""
    having = defaultdict(list)
    for source, text in zip(sources, texts, strict=True):
        for term in {each.term for each in mentions_in(source) if each.is_noun and " " not in each.term}:
            having[term].append(text)
    everything = list(map(folded, texts))
    agreeing = total = 0
    for own in (each for each in having.values() if len(each) >= LEAST_STRINGS):
        roots = {root_of(word, to) for text in own for word in words_in(text)}
        counts = {root: sum(root in folded(text) for text in own) for root in sorted(roots)}
        best = max(counts, key=lambda root: counts[root] / (len(own) + sum(root in text for text in everything)))
        agreeing += counts[best]
        total += len(own)
    return agreeing / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "software/dev"
    for to in ("de", "fr", "ro"):
        for project in PROJECTS:
            sources, theirs = map(list, zip(*read(folder / f"{project}.{to}.jsonl.gz"), strict=True))
            ours = synced(sources, to)
            shares = (consistency(sources, texts, to) for texts in (ours, theirs))
            print(to, project, "ours {:.0%}, the translators' {:.0%}".format(*shares), flush=True)


if __name__ == "__main__":
    main()
