"""From a hub name or a checkpoint's folder to a bundle that appears whole or not at all."""

import logging
import tempfile
from pathlib import Path

from huggingface_hub import snapshot_download

from phrasewright.bundle import Precision
from phrasewright.errors import ModelError
from phrasewright_export import t5
from phrasewright_export.calibration import guessed_calibration, shipped_calibration
from phrasewright_export.writer import write_bundle

log = logging.getLogger("phrasewright")

_HUB_FILES = ["config.json", "spiece.model", "model*.safetensors"]


def export_bundle(model: str, destination: Path, precision: Precision, *, first_pass: bool = True) -> None:
    """Without `first_pass`, an int8 bundle scores the whole vocabulary."""
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise ModelError(f"{destination} exists already; choose a new or empty folder")
    checkpoint = t5.load(fetch_checkpoint(model))
    calibration = shipped_calibration(checkpoint)
    if calibration is None:
        log.warning("warning: %s has no calibration, so its alignment heads are a guess", model)
        calibration = guessed_calibration(checkpoint)
    if not first_pass:
        calibration = calibration.model_copy(update={"spread": None})
    log.info("Building the %s bundle of %s", precision, model)
    origin = str(Path(model).resolve()) if Path(model).is_dir() else model
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{destination.name}.", dir=destination.parent) as scratch:
        draft = Path(scratch) / "bundle"
        write_bundle(draft, origin, checkpoint, calibration, precision)
        draft.replace(destination)


def fetch_checkpoint(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model)
    log.info("Fetching %s", model)
    try:
        return Path(snapshot_download(model, allow_patterns=_HUB_FILES))
    except Exception as error:  # the hub client raises its own errors, its HTTP library's and the system's
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(f"model {model!r} is not a folder, and it cannot be fetched from the hub: {reason}") from error
