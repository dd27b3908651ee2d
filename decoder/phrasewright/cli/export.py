"""Turn a translation model's checkpoint into a bundle."""

import argparse
import shutil
import tempfile
from pathlib import Path

from phrasewright.bundle import MANIFEST_NAME, Bundle
from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.cli.arguments import add_precision
from phrasewright.errors import InputError
from phrasewright.files.output import check_new_folder
from phrasewright.resolve import baked_bundle, checkpoint_of, resolve_judge, resolve_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME_OR_FOLDER",
        default=DEFAULT_MODEL,
        help="a hub name or a checkpoint's folder (default: %(default)s)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FOLDER", help="the bundle to make (default: in the cache)"
    )
    add_precision(parser)
    parser.set_defaults(precision=None)  # a bundle is then only verified
    parser.add_argument("--calibration", type=Path, metavar="FILE", help="the calibration.json of an earlier bundle")
    parser.add_argument("--judge", action="store_true", help="export the judge, and no translation model")
    parser.add_argument("--skip-existing", action="store_true", help="do nothing if -o holds a whole bundle")


def run(arguments: argparse.Namespace) -> int:
    if arguments.judge:
        if arguments.output:
            check_new_folder(arguments.output)
        print(resolve_judge(arguments.output))
        return 0
    if arguments.output is None:
        if arguments.calibration:
            raise InputError("--calibration needs -o: the cache holds only bundles with their usual calibration")
        bundle = resolve_model(arguments.model, arguments.precision or "int8")
        if arguments.precision not in (None, bundle.manifest.precision):
            bundle = resolve_model(checkpoint_of(arguments.model), arguments.precision)
        print(bundle.folder)
        return 0
    if arguments.skip_existing and (arguments.output / MANIFEST_NAME).exists():
        bundle = Bundle.open(arguments.output)
        if arguments.precision not in (None, bundle.manifest.precision):
            raise InputError(f"{arguments.output} holds a bundle in {bundle.manifest.precision}; delete it first")
        print(bundle.folder)
        return 0
    if not arguments.calibration and (baked := baked_bundle(arguments.model, arguments.precision or "int8")):
        _copy(baked.folder, arguments.output)
        print(arguments.output)
        return 0
    from phrasewright_export.export import export_bundle
    from phrasewright_export.families.calibration import read_calibration

    given = read_calibration(arguments.calibration) if arguments.calibration else None
    export_bundle(
        checkpoint_of(arguments.model),
        arguments.output,
        arguments.precision or "int8",
        (lambda *_: given) if given else None,
    )
    print(arguments.output)
    return 0


def _copy(bundle: Path, output: Path) -> None:
    """It appears whole or not at all."""
    if output.exists() and any(output.iterdir()):
        raise InputError(f"{output} exists already; delete it first")
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        shutil.copytree(bundle, Path(scratch, "bundle")).rename(output)
