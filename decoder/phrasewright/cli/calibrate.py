"""Make a bundle whose alignment heads, omission prices, lexicon and confidence are learned from parallel text."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from phrasewright.cli.arguments import add_corpus, add_languages, add_model, add_precision, chosen_model, positive
from phrasewright.files.memories.corpora import Corpus
from phrasewright.language.codes import ANY_LANGUAGE, choose_pair
from phrasewright.resolve import checkpoint_of

if TYPE_CHECKING:
    from phrasewright_export.families.calibration import Calibration
    from phrasewright_export.families.weights import Checkpoint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser)
    add_languages(parser)
    add_model(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER", help="the bundle to make")
    add_precision(parser)
    parser.add_argument(
        "--pairs", type=positive, default=3000, metavar="N", help="how many pairs to sample (default: %(default)s)"
    )
    parser.add_argument("--keep-heads", action="store_true", help="if the checkpoint has a calibration, keep its heads")
    parser.add_argument("--only-confidence", action="store_true", help="keep all else of the checkpoint's calibration")
    parser.add_argument(
        "--no-confidence",
        action="store_true",
        help="fit no confidence, as is right for text that the model was trained on",
    )


def run(arguments: argparse.Namespace) -> int:
    from phrasewright_export.calibrating.calibrate import calibrate_on_corpus
    from phrasewright_export.calibrating.confidence_weights import fit_confidence
    from phrasewright_export.export import export_bundle

    def calibrate(checkpoint: "Checkpoint", known: "Calibration | None", scratch: Path) -> "Calibration":
        pair = choose_pair(checkpoint.languages, model, arguments.source, arguments.to)
        source = arguments.source or ("en" if pair.source == ANY_LANGUAGE else pair.source)
        corpus = Corpus.find(arguments.corpus, source, arguments.to)
        heads = known.heads if known and arguments.keep_heads else None
        if not (known and arguments.only_confidence):
            spread = known.spread if known else None
            known = calibrate_on_corpus(checkpoint, model, corpus, scratch, arguments.pairs, heads, spread)
        if arguments.no_confidence:
            return known
        return fit_confidence(checkpoint, known, corpus, scratch, arguments.pairs, arguments.precision)

    with chosen_model(arguments) as name:
        model = checkpoint_of(name)
        export_bundle(model, arguments.output, arguments.precision, calibrate)
    print(arguments.output)
    return 0
