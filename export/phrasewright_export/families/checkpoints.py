"""Finds a checkpoint, reads its files, and hands them to its family's loader."""

import hashlib
import json
import logging
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from huggingface_hub import snapshot_download
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from phrasewright.bundle import Planner, file_sha256
from phrasewright.cache import build_once, cache_folder
from phrasewright.errors import FetchError, ModelError, NoSuchModelError
from phrasewright_export.families import m2m, marian, t5
from phrasewright_export.families.tensors import read_tensors
from phrasewright_export.families.update import Update
from phrasewright_export.families.weights import Checkpoint
from phrasewright_export.shipped import UPDATE_SUFFIX, update_file

log = logging.getLogger("phrasewright")

CALIBRATION_NAME = "calibration.json"

_FAMILIES = {"t5": t5.describe, "marian": marian.describe, "m2m_100": m2m.describe}
_SMALL_FILES = [
    "config.json",
    "tokenizer_config.json",
    "*vocab.json",
    "spiece.model",
    "*.spm",
    "sentencepiece.bpe.model",
    "special_tokens_map.json",
    CALIBRATION_NAME,
]
# The default model is stored as its difference from exactly these weights.
_REVISIONS = {"google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4"}
_CHECKSUMS = "SHA256SUMS"
_DIGEST = "phrasewright_digest"
_SAFETENSORS, _PICKLES = "model*.safetensors", "pytorch_model*.bin"


def fetch_checkpoint(model: str) -> Path:
    if update := update_file(model):
        return _merged(update)
    if Path(model).is_dir():
        return Path(model)
    log.info("Fetching %s", model)
    try:
        download = partial(snapshot_download, model, revision=_REVISIONS.get(model))
        folder = Path(download(allow_patterns=[*_SMALL_FILES, _SAFETENSORS, "model*.index.json"]))
        if not any(folder.glob(_SAFETENSORS)):
            folder = Path(download(allow_patterns=[*_SMALL_FILES, _PICKLES, "pytorch*.index.json"]))
    except Exception as error:  # the hub client raises its own errors, its HTTP library's and the system's
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        status = _status(error)
        # A hub that asks for a login does not say whether the model exists.
        if status in (401, 403, 404):
            problem = "the hub has no such model, or refuses it to you (HF_TOKEN gives access to a private one)"
            raise NoSuchModelError(f"model {model!r} is not a folder, and {problem}: {reason}") from error
        problem = "the hub failed" if status else "the hub cannot be reached, so check the network"
        raise FetchError(f"model {model!r} is not a folder, and {problem}: {reason}") from error
    return folder


def _status(error: BaseException) -> int | None:
    """A hub that answered has a response, maybe on the error's cause."""
    responses = (getattr(each, "response", None) for each in (error, error.__cause__))
    return next((response.status_code for response in responses if response is not None), None)


def _merged(file: Path) -> Path:
    """Return an ordinary checkpoint in the cache, so that whatever takes one takes an update too."""
    update = Update.load(file)
    folder = cache_folder() / "checkpoints" / f"{file.name.removesuffix(UPDATE_SUFFIX)}-{update.digest[:12]}"

    def write() -> None:
        base = fetch_checkpoint(update.base)
        if _digest([base / "model.safetensors"]) != update.base_digest:
            raise ModelError(f"{update.base} is not the checkpoint that {file.name} was learned on")
        draft = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
        tensors = update.merged_into(load_file(base / "model.safetensors"))
        save_file(tensors, draft / "model.safetensors", {"format": "pt", _DIGEST: update.digest})
        (draft / "spiece.model").write_bytes(update.additions.tokenizer((base / "spiece.model").read_bytes()))
        config = json.loads((base / "config.json").read_bytes()) | {"task_specific_params": update.additions.tasks()}
        (draft / "config.json").write_text(json.dumps(config, indent=1), encoding="utf-8")
        (draft / _CHECKSUMS).write_bytes(_checksums(draft).encode())
        draft.replace(folder)

    build_once(folder, write, is_whole=partial(_is_whole, folder))
    return folder


def _checksums(folder: Path) -> str:
    files = sorted(file for file in folder.iterdir() if file.name != _CHECKSUMS)
    return "".join(f"{file_sha256(file)}  {file.name}\n" for file in files)


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUMS).read_bytes() == _checksums(folder).encode()
    except OSError:
        return False


def _digest(files: list[Path]) -> str:
    """A merged file names its own, since its bytes depend on the library that wrote it."""
    if files[0].suffix == ".safetensors":
        with safe_open(files[0], "np") as file:
            if named := (file.metadata() or {}).get(_DIGEST):
                return str(named)
    return hashlib.sha256("".join(map(file_sha256, files)).encode()).hexdigest()


def load_checkpoint(folder: Path) -> Checkpoint:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        family = config.get("model_type") if isinstance(config, dict) else None
        if family not in _FAMILIES:
            raise ModelError(f"{folder}: model type {family!r} is not supported; only {', '.join(_FAMILIES)} are")
        files = sorted(folder.glob(_SAFETENSORS)) or sorted(folder.glob(_PICKLES))
        if not files:
            raise ModelError(f"{folder}: no model.safetensors or pytorch_model.bin")
        digest = _digest(files)
        tensors = read_tensors(files)
        planner = Planner.model_validate(config["planner"]) if config.get("planner") else None
        return replace(
            _FAMILIES[family](folder, config, tensors, digest),
            planner=planner,
            config_digest=file_sha256(folder / "config.json"),
        )
    except KeyError as error:
        raise ModelError(f"{folder}: the checkpoint lacks {error}") from error
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise ModelError(f"{folder}: cannot read the checkpoint: {' '.join(str(error).split())}") from error
