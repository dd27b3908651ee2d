"""The files that come with the package, and the version of what is built from them.

This module imports nothing slow.
"""

from importlib import resources
from pathlib import Path

# Part of a bundle's fingerprint and of its key in the cache.
# Raise it whenever the same checkpoint would give a different bundle.
EXPORTER_VERSION = 4

UPDATE_SUFFIX = ".update.safetensors"
FOLDER = Path(str(resources.files("phrasewright_export.calibrations")))
JUDGE_FILE = FOLDER / "judge.safetensors"


def update_file(model: str) -> Path | None:
    """A shipped model is named after its update, and any other update by its path."""
    if model.endswith(UPDATE_SUFFIX) and Path(model).is_file():
        return Path(model)
    return next((file for file in FOLDER.glob(f"*{UPDATE_SUFFIX}") if file.name == model + UPDATE_SUFFIX), None)


def files_of(update: Path) -> list[Path]:
    """Return the update, and the calibration, first pass and planner beside it."""
    stem = update.name.removesuffix(UPDATE_SUFFIX)
    return sorted(file for file in update.parent.iterdir() if file.name.startswith(f"{stem}.") and file.is_file())
