"""Finds the bundle for a model's name, and builds it into the user's cache on first use."""

import hashlib
import logging
import os
import re
import shutil
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from phrasewright.bundle import MANIFEST_NAME, Bundle, Precision
from phrasewright.errors import ModelError

log = logging.getLogger("phrasewright")

DEFAULT_MODEL = "google-t5/t5-small"


def resolve_model(model: str | os.PathLike[str], precision: Precision = "int8") -> Bundle:
    """`model` is a bundle, a checkpoint's folder or a hub name. A bundle keeps its own precision."""
    name, folder = os.fspath(model), Path(model)
    if (folder / MANIFEST_NAME).exists():
        return Bundle.open(folder)
    if folder.is_dir() and not (folder / "config.json").exists():
        raise ModelError(f"{folder} is neither a bundle (no {MANIFEST_NAME}) nor a checkpoint (no config.json)")
    if not folder.is_dir() and not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise ModelError(f"model {name!r} is neither a folder nor a hub name")
    destination = _cache_folder() / _cache_key(name, precision)
    try:
        if not destination.exists():
            _build(name, destination, precision)
    except OSError as error:
        raise ModelError(f"cannot build {destination}: {error}; PHRASEWRIGHT_CACHE names another cache") from error
    try:
        return Bundle.open(destination)
    except ModelError as error:
        raise ModelError(f"{error} (delete {destination}, and the next run does so)") from error


def _cache_folder() -> Path:
    return Path(os.environ.get("PHRASEWRIGHT_CACHE") or platformdirs.user_cache_dir("phrasewright"))


def _cache_key(model: str, precision: Precision) -> str:
    from phrasewright_export.version import EXPORTER_VERSION

    identity = [model]
    if Path(model).is_dir():
        folder = Path(model).resolve()
        files = sorted(path for path in folder.iterdir() if path.is_file())
        identity = [str(folder), *(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files)]
    digest = hashlib.sha256("\n".join(identity).encode(errors="surrogateescape")).hexdigest()[:12]
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', Path(identity[0]).name)}-{precision}-v{EXPORTER_VERSION}-{digest}"


def _build(model: str, destination: Path, precision: Precision) -> None:
    from phrasewright_export.export import export_bundle

    destination.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{destination}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another process that is building %s", model)
        lock.acquire()
    try:
        if not destination.exists():
            for interrupted in destination.parent.glob(f".{destination.name}.*"):
                shutil.rmtree(interrupted)
            export_bundle(model, destination, precision)
    finally:
        lock.release()
