"""Finds the bundle for a model's name, and builds it into the user's cache on first use."""

import hashlib
import os
import re
from functools import partial
from pathlib import Path

from phrasewright.bundle import MANIFEST_NAME, Bundle, file_sha256
from phrasewright.cache import build_once, cache_folder
from phrasewright.catalog import DEFAULT_MODEL, default_model
from phrasewright.errors import FetchError, ModelError, NoSuchModelError
from phrasewright.machine import Precision

TRAINED_BUNDLE = "bundle"  # inside a training run's folder


class OpenModels:
    """Any model that can be named, and for each pair its default, fetched and built when it is first asked for."""

    def __init__(self, precision: Precision) -> None:
        self._precision = precision
        self._bundles: dict[str, Bundle] = {}
        self._absent: dict[str, NoSuchModelError] = {}

    def named(self, name: str) -> Bundle:
        if name not in self._bundles:
            self._bundles[name] = resolve_model(name, self._precision)
        return self._bundles[name]

    def for_pair(self, source: str | None, target: str) -> dict[str, Bundle]:
        """A hub that cannot be reached is an error, since the model may well exist."""
        name = default_model(source, target)
        if name in self._absent:
            return {}
        try:
            return {name: self.named(name)}
        except NoSuchModelError as error:
            if name == DEFAULT_MODEL:
                raise
            self._absent[name] = error
            return {}
        except FetchError as error:
            raise FetchError(f"the model from {source or 'en'!r} to {target!r} cannot be fetched: {error}") from error

    def lack(self, source: str | None, target: str) -> FetchError:
        cause = next(reversed(self._absent.values()), "")
        return FetchError(
            f"unknown language: {DEFAULT_MODEL} cannot translate from {source or 'en'!r} to {target!r}; {cause}"
        )


def resolve_judge(destination: Path | None = None) -> Path:
    """Return the judge's folder, which is built on first use. PHRASEWRIGHT_JUDGE names one that was exported."""
    from phrasewright_export.shipped import EXPORTER_VERSION, JUDGE_FILE

    if destination is None and (exported := os.environ.get("PHRASEWRIGHT_JUDGE")):
        return Path(exported)
    name = f"judge-int8-v{EXPORTER_VERSION}-{file_sha256(JUDGE_FILE)[:12]}"

    def build() -> None:
        from phrasewright_export.judge.building import build_judge
        from phrasewright_export.judge.difference import Difference

        build_judge(folder, Difference.load(JUDGE_FILE), name)

    folder = destination or cache_folder() / name
    try:
        if destination:
            build()
        else:
            build_once(folder, build)
    except OSError as error:
        raise ModelError(f"cannot build {folder}: {error}") from error
    return folder


def checkpoint_of(model: str) -> str:
    """For a bundle, where it was exported from; for a training run, its checkpoint."""
    if (Path(model) / "checkpoint" / "config.json").exists():
        return str(Path(model) / "checkpoint")
    return Bundle.open(Path(model)).manifest.checkpoint if (Path(model) / MANIFEST_NAME).exists() else model


def resolve_model(model: str | os.PathLike[str], precision: Precision = "int8") -> Bundle:
    """`model` is a bundle, a checkpoint's or a training run's folder, or a hub name. A bundle keeps its precision."""
    name, folder = os.fspath(model), Path(model)
    if (folder / MANIFEST_NAME).exists():
        return Bundle.open(folder)
    if (folder / TRAINED_BUNDLE / MANIFEST_NAME).exists():
        trained = Bundle.open(folder / TRAINED_BUNDLE)
        return trained if trained.manifest.precision == precision else resolve_model(checkpoint_of(name), precision)
    if folder.is_dir() and not (folder / "config.json").exists():
        raise ModelError(f"{folder} is neither a bundle (no {MANIFEST_NAME}) nor a checkpoint (no config.json)")
    if not folder.exists() and not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise ModelError(f"model {name!r} is neither a folder nor a hub name")
    if baked := baked_bundle(name, precision):
        return baked
    destination = cached_bundle(name, precision)
    try:
        build_once(destination, partial(_build, name, destination, precision))
    except OSError as error:
        raise ModelError(f"cannot build {destination}: {error}; PHRASEWRIGHT_CACHE names another cache") from error
    try:
        return Bundle.open(destination)
    except ModelError as error:
        raise ModelError(f"{error} (delete {destination}, and the next run does so)") from error


def baked_bundle(model: str, precision: Precision) -> Bundle | None:
    """PHRASEWRIGHT_BAKED names a cache that is only read, such as the one in an image."""
    if not (baked := os.environ.get("PHRASEWRIGHT_BAKED")):
        return None
    folder = Path(baked, cached_bundle(model, precision).name)
    return Bundle.open(folder) if folder.is_dir() else None


def cached_bundle(model: str, precision: Precision) -> Path:
    from phrasewright_export.shipped import EXPORTER_VERSION, files_of, update_file

    identity = [model]
    if update := update_file(model):
        identity += map(file_sha256, files_of(update))
    elif Path(model).is_dir():
        folder = Path(model).resolve()
        files = sorted(path for path in folder.iterdir() if path.is_file())
        identity = [str(folder), *(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files)]
    digest = hashlib.sha256("\n".join(identity).encode(errors="surrogateescape")).hexdigest()[:12]
    return (
        cache_folder()
        / f"{re.sub(r'[^A-Za-z0-9]+', '-', Path(identity[0]).name)}-{precision}-v{EXPORTER_VERSION}-{digest}"
    )


def _build(model: str, destination: Path, precision: Precision) -> None:
    from phrasewright_export.export import export_bundle

    export_bundle(model, destination, precision)
