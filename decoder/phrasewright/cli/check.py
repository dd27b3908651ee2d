"""Check an engine's answers against float32 on the CPU."""

import argparse

from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.cli.arguments import add_engine, add_model
from phrasewright.engine.choice import default_precision, engine_in_words, open_engine
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.errors import ModelError
from phrasewright.evaluation.verify import TOLERANCES, compare
from phrasewright.resolve import resolve_model
from phrasewright.text.direction import Directions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_engine(parser)
    parser.add_argument(
        "--reference",
        metavar="NAME_OR_FOLDER",
        help="the same checkpoint, or its float32 bundle (default: where the model was exported from)",
    )


def run(arguments: argparse.Namespace) -> int:
    bundle = resolve_model(arguments.model or DEFAULT_MODEL, default_precision(arguments.device, arguments.triton))
    manifest = bundle.manifest
    engine = open_engine(bundle, arguments.device, arguments.triton)
    engine.check()
    try:
        reference = resolve_model(arguments.reference or manifest.checkpoint, "float32")
    except ModelError as error:
        raise ModelError(f"{error}; --reference names the checkpoint to compare with") from error
    if (reference.manifest.precision, reference.manifest.checkpoint_digest) != ("float32", manifest.checkpoint_digest):
        raise ModelError(f"--reference must be the checkpoint of {manifest.name}, or its float32 bundle")

    pair, tolerance = manifest.languages[0], TOLERANCES[manifest.precision]
    direction = Directions(bundle).get(pair.source, pair.target)
    differences = compare(engine, EmbeddedEngine(reference), direction, manifest.own_codes)
    place = f"Triton at {arguments.triton}" if arguments.triton else arguments.device
    print(f"{manifest.name} in {manifest.precision} on {place}, against float32 on the CPU")
    print(f"Engine: {engine_in_words(bundle, arguments.device, arguments.triton)}")
    print(f"{'error in':32}{'mean':>9}{'worst':>9}   (allowed: {tolerance:g} and {10 * tolerance:g})")
    for difference in differences:
        verdict = "ok" if difference.within(tolerance) else "FAILED"
        print(f"{difference.name:32}{difference.mean:9.5f}{difference.worst:9.5f}   {verdict}")
    return 0 if all(difference.within(tolerance) for difference in differences) else 1
