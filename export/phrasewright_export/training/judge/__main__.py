"""Makes the judge's file from a folder of projects. CREDITS.md lists those that the shipped one learned from."""

import argparse
import logging
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path

from phrasewright.judge.encoder import Encoder
from phrasewright.language.codes import base_language
from phrasewright.machine import usable_cores
from phrasewright_export.judge.building import build_judge
from phrasewright_export.judge.difference import Difference
from phrasewright_export.judge.published import fetch_published
from phrasewright_export.shipped import JUDGE_FILE
from phrasewright_export.training.judge.batches import Sampler
from phrasewright_export.training.judge.corpus import Catalogue, catalogues
from phrasewright_export.training.judge.head import figures_of, fitted_head, labelled_pairs
from phrasewright_export.training.judge.tuning import tuned_weights

# The encoder never sees these, so that the last network meets text as new as a user's.
_HELD_OUT = ("android-messaging", "mattermost-mobile", "zulip-mobile")
_STRINGS_FOR_THE_HEAD = 120  # of each project in each language


def with_fitted_head(difference: Difference, held_out: Sequence[Catalogue]) -> Difference:
    sampler = random.Random(0)
    labels: list[str] = []
    figures: list[list[float]] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "judge")
        build_judge(folder, difference, "judge")
        encoder = Encoder(folder, "judge", None, usable_cores())
        for catalogue in held_out:
            if base_language(catalogue.language) in difference.languages:
                made = list(labelled_pairs(catalogue, _STRINGS_FOR_THE_HEAD, sampler))
                labels += [label for label, _ in made]
                figures += figures_of(encoder, [pair for _, pair in made])
    return difference.with_head(fitted_head(labels, figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, help="a folder with a checkout or an unpacked package of each")
    parser.add_argument("-o", "--output", type=Path, default=JUDGE_FILE)
    parser.add_argument("--steps", type=int, default=5000)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    found = list(catalogues(arguments.projects))
    held_out = [each for each in found if each.project in _HELD_OUT]
    if not held_out:
        parser.error(f"{arguments.projects} needs one of the folders {', '.join(_HELD_OUT)}")
    batches = Sampler(each for each in found if each.project not in _HELD_OUT)
    published = fetch_published()
    weights = tuned_weights(published, batches, arguments.steps)
    with_fitted_head(Difference.between(published, weights, list(batches.languages)), held_out).save(arguments.output)


if __name__ == "__main__":
    main()
