"""Writes a bundle's files."""

import hashlib
import re
import shutil
from pathlib import Path

from tqdm import tqdm

from phrasewright.bundle import FORMAT_VERSION, MANIFEST_NAME, Bundle, Graphs, Manifest, Precision, file_sha256
from phrasewright.languages import base_language
from phrasewright.search.protocol import Floats
from phrasewright_export.calibration import Calibration, head_mixes, shipped_spread
from phrasewright_export.checkpoints import CALIBRATION_NAME
from phrasewright_export.empty_graph import EmptyEncoder, build_empty, build_empty_encoder
from phrasewright_export.encoder_graph import build_encoder
from phrasewright_export.graph import Graph, WeightFile
from phrasewright_export.layers import Layers
from phrasewright_export.step_caches import InPlaceCaches, StatefulCaches
from phrasewright_export.step_graph import build_step
from phrasewright_export.triton_configs import write_triton_configs
from phrasewright_export.weights import Checkpoint

_ROLES = ("encoder", "step", "empty")


def write_bundle(
    folder: Path,
    origin: str,
    checkpoint: Checkpoint,
    calibration: Calibration,
    precision: Precision,
    mixes: Floats | None = None,
) -> None:
    """`origin` is the checkpoint's hub name or its folder's absolute path. `mixes` replaces the calibration's heads."""
    name = origin
    if (path := Path(origin)).is_absolute():
        name = path.parent.name if path.name == "checkpoint" else path.name  # a training run is named after its folder
    models = folder / "models"
    mixes = head_mixes(calibration.heads, checkpoint.shape) if mixes is None else mixes
    _write_graphs(models, checkpoint, calibration, precision, mixes)
    for file_name, original in checkpoint.tokenizer_files.items():
        shutil.copyfile(original, folder / file_name)
    lexicons = {language: f"lexicon.{language}.txt" for language in calibration.lexicons if language.isalpha()}
    for language, file_name in lexicons.items():
        (folder / file_name).write_text("\n".join(calibration.lexicons[language]) + "\n", encoding="utf-8")
    (folder / CALIBRATION_NAME).write_text(calibration.model_dump_json() + "\n", encoding="utf-8")

    manifest = Manifest(
        format_version=FORMAT_VERSION,
        name=name,
        checkpoint=origin,
        checkpoint_digest=checkpoint.digest,
        fingerprint="",
        precision=precision,
        shape=checkpoint.shape,
        languages=[
            pair.model_copy(update={"lexicon": lexicons.get(base_language(pair.target))})
            for pair in checkpoint.languages
        ],
        tokenizer=checkpoint.tokenizer,
        graphs=_graphs(""),
        alignment_heads=calibration.heads,
        empty_model_takes_states=True,
        encoder_reads_target=checkpoint.encoder_reads_target,
        calibrated=bool(calibration.empty_weights),
        triton_prefix="",
        sha256={},
    )
    _seal(folder, manifest)


def replace_empty_model(bundle: Bundle, model: EmptyEncoder) -> Bundle:
    """In place. The graphs then differ, so the bundle gets a new fingerprint and new names."""
    folder, models, prefix = bundle.folder, bundle.folder / "models", bundle.manifest.triton_prefix
    for role in ("encoder", "step"):
        (models / role).mkdir()
        (models / f"{prefix}-{role}" / "1").rename(models / role / "1")
    for old in models.glob(f"{prefix}-*"):
        shutil.rmtree(old)
    graph = Graph(WeightFile(models / "empty" / "1"))
    build_empty_encoder(graph, model)
    graph.save(models / "empty" / "1" / "model.onnx")
    (folder / MANIFEST_NAME).unlink()
    changes = {"empty_model_takes_states": False, "calibrated": True}
    return Bundle(folder, _seal(folder, bundle.manifest.model_copy(update=changes)))


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST_NAME).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")


def _seal(folder: Path, manifest: Manifest) -> Manifest:
    """Name the models after the files' fingerprint, so that different bundles cannot collide in one Triton server."""
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    digests = {file: file_sha256(folder / file) for file in files}
    fingerprint = hashlib.sha256("".join(digests.values()).encode()).hexdigest()
    prefix = f"{re.sub('[^A-Za-z0-9]+', '-', manifest.name).strip('-') or 'model'}-{fingerprint[:16]}"
    for role in _ROLES:
        (folder / "models" / role).rename(folder / "models" / f"{prefix}-{role}")
    sha256 = {file.replace("models/", f"models/{prefix}-", 1): digest for file, digest in digests.items()}
    manifest = manifest.model_copy(
        update={"fingerprint": fingerprint, "triton_prefix": prefix, "graphs": _graphs(prefix), "sha256": sha256}
    )
    # They have no checksums, so that operators can tune them.
    write_triton_configs(folder, manifest)
    write_manifest(folder, manifest)
    return manifest


def _graphs(prefix: str) -> Graphs:
    return Graphs(
        encoder=f"models/{prefix}-encoder/1/model.onnx",
        step=f"models/{prefix}-step/1/model.onnx",
        step_in_place=f"models/{prefix}-step/1/in_place.onnx",
        empty=f"models/{prefix}-empty/1/model.onnx",
    )


def _write_graphs(
    models: Path, checkpoint: Checkpoint, calibration: Calibration, precision: Precision, mixes: Floats
) -> None:
    weights = {role: WeightFile(models / role / "1") for role in _ROLES}
    # The float bundles are the reference, and a GPU gains nothing from a first pass.
    spread = shipped_spread(calibration.spread) if calibration.spread and precision == "int8" else None
    graphs = [("encoder", "model"), ("step", "model"), ("step", "in_place"), ("empty", "model")]
    for role, stem in tqdm(graphs, desc="Writing graphs", unit="graph", disable=None, leave=False):
        graph = Graph(weights[role])
        layers = Layers(graph, checkpoint, precision)
        if role == "encoder":
            build_encoder(layers)
        elif role == "step":
            caches = InPlaceCaches(layers) if stem == "in_place" else StatefulCaches(layers)
            build_step(layers, caches, mixes, spread)
        else:
            build_empty(graph, calibration, checkpoint.shape.width)
        graph.save(models / role / "1" / f"{stem}.onnx")
