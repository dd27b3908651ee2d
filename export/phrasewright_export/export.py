"""From a hub name or a checkpoint's folder to a bundle that appears whole or not at all."""

import logging
from collections.abc import Callable
from pathlib import Path

from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.errors import InputError, ModelError
from phrasewright.files.output import check_new_folder, drafted_folder
from phrasewright.machine import Precision
from phrasewright_export.calibrating.probing import calibrate_by_probing
from phrasewright_export.families.adapter import shipped_adapter
from phrasewright_export.families.calibration import Calibration, known_calibration
from phrasewright_export.families.checkpoints import fetch_checkpoint, load_checkpoint
from phrasewright_export.families.weights import Checkpoint
from phrasewright_export.graphs.writer import write_bundle

log = logging.getLogger("phrasewright")

# Gets the checkpoint, the calibration that it has if any, and a scratch folder.
Calibrate = Callable[[Checkpoint, Calibration | None, Path], Calibration]


def export_bundle(model: str, destination: Path, precision: Precision, calibrate: Calibrate | None = None) -> None:
    try:
        check_new_folder(destination)
    except InputError as error:
        raise ModelError(str(error)) from error
    folder = fetch_checkpoint(model)
    checkpoint = load_checkpoint(folder)
    origin = str(Path(model).resolve()) if Path(model).exists() and model != DEFAULT_MODEL else model
    with drafted_folder(destination) as (draft, scratch):
        calibration = known_calibration(folder, checkpoint)
        if calibrate:
            calibration = calibrate(checkpoint, calibration, scratch)
        calibration = calibration or calibrate_by_probing(checkpoint, model, scratch)
        if calibration.checkpoint_digest != checkpoint.digest:
            raise ModelError(f"the calibration is for other weights than those of {model}")
        log.info("Building the %s bundle of %s", precision, model)
        write_bundle(draft, origin, checkpoint, calibration, precision, adapter=shipped_adapter(checkpoint))
