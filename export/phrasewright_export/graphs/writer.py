"""Writes a bundle's files."""

import hashlib
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from tqdm import tqdm

from phrasewright.bundle import (
    CHAINED_GRAPH,
    FORMAT_VERSION,
    MANIFEST_NAME,
    NATIVE_GRAPH,
    Bundle,
    Graphs,
    Manifest,
    Variant,
    file_sha256,
)
from phrasewright.language.codes import base_language
from phrasewright.machine import Precision
from phrasewright.search.protocol import Floats
from phrasewright_export.families.adapter import Adapter
from phrasewright_export.families.calibration import Calibration, head_mixes, spread_of
from phrasewright_export.families.checkpoints import CALIBRATION_NAME
from phrasewright_export.families.weights import Checkpoint
from phrasewright_export.graphs.empty_graph import EmptyEncoder, build_empty, build_empty_encoder
from phrasewright_export.graphs.encoder_graph import build_encoder
from phrasewright_export.graphs.graph import Graph, WeightFile
from phrasewright_export.graphs.layers import Layers
from phrasewright_export.graphs.native_graphs import (
    ChainedLayers,
    NativeLayers,
    build_native_encoder,
    build_native_step,
    suits_native_operators,
)
from phrasewright_export.graphs.step_caches import InPlaceCaches, StatefulCaches
from phrasewright_export.graphs.step_graph import build_step
from phrasewright_export.graphs.triton_configs import write_triton_configs
from phrasewright_export.shipped import EXPORTER_VERSION

_ROLES = ("encoder", "step", "empty")
_PLANNED = "planned-step"


def write_bundle(
    folder: Path,
    origin: str,
    checkpoint: Checkpoint,
    calibration: Calibration,
    precision: Precision,
    mixes: Floats | None = None,
    adapter: Adapter | None = None,
) -> None:
    """`origin` is the checkpoint's hub name or its folder's absolute path.

    `mixes` is for inspection: it replaces the calibration's heads, and the step graph then also returns its states.
    """
    name = origin
    if (path := Path(origin)).is_absolute():
        name = path.parent.name if path.name == "checkpoint" else path.name  # a training run is named after its folder
    models = folder / "models"
    _write_graphs(models, checkpoint, calibration, precision, mixes, adapter)
    for file_name, original in checkpoint.tokenizer_files.items():
        shutil.copyfile(original, folder / file_name)
    lexicons = {language: f"lexicon.{language}.txt" for language in calibration.lexicons if language.isalpha()}
    for language, file_name in lexicons.items():
        (folder / file_name).write_text("\n".join(calibration.lexicons[language]) + "\n", encoding="utf-8")
    (folder / CALIBRATION_NAME).write_text(calibration.as_json(), encoding="utf-8")

    manifest = Manifest(
        format_version=FORMAT_VERSION,
        name=name,
        checkpoint=origin,
        checkpoint_digest=checkpoint.digest,
        fingerprint="",
        precision=precision,
        shape=checkpoint.shape,
        languages=[
            pair.model_copy(
                update={
                    "lexicon": lexicons.get(base_language(pair.target)),
                    "confidence": calibration.confidence.get(base_language(pair.target), []),
                }
            )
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
        planner=adapter.planner if adapter else checkpoint.planner,
        source_tokens=checkpoint.source_tokens,
    )
    inputs = [f"exporter {EXPORTER_VERSION}", manifest.model_dump_json(exclude={"name", "checkpoint"})]
    inputs += [file_sha256(file) for file in sorted(folder.iterdir()) if file.is_file()]
    inputs += [checkpoint.config_digest, adapter.digest if adapter else "", f"inspected: {mixes is not None}"]
    _seal(folder, manifest, _fingerprint(inputs))


def replace_empty_model(bundle: Bundle, model: EmptyEncoder) -> Bundle:
    """Replace a bundle's empty model in place.

    The graphs then differ, so the bundle gets a new fingerprint and new names.
    """
    folder, models, prefix = bundle.folder, bundle.folder / "models", bundle.manifest.triton_prefix
    kept = {role: f"{prefix}-{role}" for role in ("encoder", "step")}
    if (planned := bundle.manifest.planned().triton_prefix) != prefix:
        kept[_PLANNED] = f"{planned}-step"
    for role, name in kept.items():
        (models / role).mkdir()
        (models / name / "1").rename(models / role / "1")
    for old in models.glob(f"{prefix}-*"):
        shutil.rmtree(old)
    graph = Graph(WeightFile(models / "empty" / "1"))
    build_empty_encoder(graph, model)
    graph.save(models / "empty" / "1" / "model.onnx")
    (folder / MANIFEST_NAME).unlink()
    changes = {"empty_model_takes_states": False, "calibrated": True}
    fingerprint = _fingerprint([bundle.manifest.fingerprint, *map(file_sha256, sorted((models / "empty/1").iterdir()))])
    return Bundle(folder, _seal(folder, bundle.manifest.model_copy(update=changes), fingerprint))


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST_NAME).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")


def _seal(folder: Path, manifest: Manifest, fingerprint: str) -> Manifest:
    """Name the models after the fingerprint, so that different bundles cannot collide in one Triton server.

    It depends on what a bundle is built from, and not on its bytes, whose last bits differ between processors.
    """
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    digests = {file: file_sha256(folder / file) for file in files}
    prefix = f"{re.sub('[^A-Za-z0-9]+', '-', manifest.name).strip('-') or 'model'}-{fingerprint[:16]}"
    names, planner = {role: f"{prefix}-{role}" for role in _ROLES}, manifest.planner
    if planner and (folder / "models" / _PLANNED).exists():
        variant = Variant(triton_prefix=f"{prefix}-planned", fingerprint=fingerprint)
        names[_PLANNED], planner = f"{variant.triton_prefix}-step", planner.model_copy(update={"variant": variant})
    for role, name in names.items():
        (folder / "models" / role).rename(folder / "models" / name)
        digests = {file.replace(f"models/{role}/", f"models/{name}/"): digest for file, digest in digests.items()}
    changes = {"fingerprint": fingerprint, "triton_prefix": prefix, "graphs": _graphs(prefix), "sha256": digests}
    manifest = manifest.model_copy(update=changes | {"planner": planner})
    # They have no checksums, so that operators can tune them.
    write_triton_configs(folder, manifest)
    write_manifest(folder, manifest)
    return manifest


def _fingerprint(digests: Iterable[str]) -> str:
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def _graphs(prefix: str) -> Graphs:
    return Graphs(
        encoder=f"models/{prefix}-encoder/1/model.onnx",
        step=f"models/{prefix}-step/1/model.onnx",
        step_in_place=f"models/{prefix}-step/1/in_place.onnx",
        empty=f"models/{prefix}-empty/1/model.onnx",
    )


def _write_graphs(
    models: Path,
    checkpoint: Checkpoint,
    calibration: Calibration,
    precision: Precision,
    inspected: Floats | None,
    adapter: Adapter | None,
) -> None:
    mixes = head_mixes(calibration.heads, checkpoint.shape) if inspected is None else inspected
    checkpoints = dict.fromkeys(_ROLES, checkpoint) | ({_PLANNED: adapter.merged_into(checkpoint)} if adapter else {})
    weights = {role: WeightFile(models / role / "1") for role in checkpoints}
    # The float bundles are the reference, and a GPU gains nothing from a first pass.
    spread = spread_of(calibration, checkpoint.shape.width) if precision == "int8" else None
    graphs = [(role, "model") for role in checkpoints] + [(role, "in_place") for role in checkpoints if "step" in role]
    for role, stem in tqdm(graphs, desc="Writing graphs", unit="graph", disable=None, leave=False):
        graph = Graph(weights[role])
        layers = Layers(graph, checkpoints[role], precision)
        if role == "encoder":
            build_encoder(layers)
        elif "step" in role:
            caches = InPlaceCaches(layers) if stem == "in_place" else StatefulCaches(layers)
            states = build_step(layers, caches, mixes, spread)
            if inspected is not None:
                graph.output("states", states, np.float32, ["R", checkpoint.shape.width])
        else:
            build_empty(graph, calibration, checkpoint.shape.width)
        graph.save(models / role / "1" / f"{stem}.onnx")
    if precision != "int8" or not suits_native_operators(checkpoint):
        return
    for role in sorted(checkpoints.keys() - {"empty"}):
        for file_name, kind in ((NATIVE_GRAPH, NativeLayers), (CHAINED_GRAPH, ChainedLayers)):
            native = kind(Graph(weights[role]), checkpoints[role], precision)
            if role == "encoder":
                build_native_encoder(native)
            else:
                build_native_step(native, mixes, spread)
            native.graph.save(models / role / "1" / file_name)
