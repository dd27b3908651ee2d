"""Export, the cache, and damaged bundles."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from phrasewright import ModelError, Translator
from phrasewright.bundle import Bundle
from phrasewright.resolve import DEFAULT_MODEL, resolve_model
from phrasewright_export.export import export_bundle


def start_export(model, cache):
    command = [sys.executable, "-m", "phrasewright", "export", "--model", str(model)]
    environment = os.environ | {"PHRASEWRIGHT_CACHE": str(cache)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_killed_first_run_is_redone_once_by_two_processes(default_bundle, tmp_path):
    killed = start_export(DEFAULT_MODEL, tmp_path)
    while not list(tmp_path.glob(".*/bundle/models/encoder/1/weights.bin")):
        assert killed.poll() is None
        time.sleep(0.005)
    killed.send_signal(signal.SIGKILL)
    killed.communicate()

    outputs = [process.communicate() for process in [start_export(DEFAULT_MODEL, tmp_path) for _ in range(2)]]
    (folder,) = [path for path in tmp_path.iterdir() if path.is_dir()]
    assert [out.strip() for out, _ in outputs] == [str(folder)] * 2
    assert sum("Building" in errors for _, errors in outputs) == 1
    assert Bundle.open(folder).manifest.calibrated


def test_a_cached_model_needs_no_network(default_bundle, monkeypatch):
    monkeypatch.setattr("phrasewright_export.export.snapshot_download", None)
    assert resolve_model(DEFAULT_MODEL) == default_bundle


def test_a_changed_checkpoint_gets_a_new_bundle_and_a_warning(tiny_checkpoint, tmp_path):
    checkpoint = shutil.copytree(tiny_checkpoint, tmp_path / "tiny")
    first, warning = start_export(checkpoint, tmp_path / "cache").communicate()
    assert "has no calibration" in warning
    os.utime(checkpoint / "model.safetensors", (0, 0))
    assert start_export(checkpoint, tmp_path / "cache").communicate()[0] != first


def test_an_uncalibrated_bundle_warns_when_it_is_loaded(tiny_bundle, caplog):
    Translator(tiny_bundle.folder).close()
    assert "has no calibration" in caplog.text


def test_export_does_not_overwrite(tiny_checkpoint, tiny_bundle):
    with pytest.raises(ModelError, match="exists already"):
        export_bundle(str(tiny_checkpoint), tiny_bundle.folder, "int8")


def edit_manifest(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("models/*-step/1/weights.bin", lambda path: path.write_bytes(path.read_bytes()[:-1] + b"!"), "weights.bin"),
        ("spiece.model", lambda path: path.unlink(), "spiece.model: No such file"),
        ("manifest.json", lambda path: path.write_text("{"), "damaged bundle: .*manifest.json"),
        ("manifest.json", lambda path: edit_manifest(path, shape=3), "manifest.json: shape"),
        ("manifest.json", lambda path: edit_manifest(path, format_version=99), "format 99 needs a newer"),
        ("manifest.json", lambda path: path.unlink(), "neither a bundle"),
    ],
)
def test_damage_is_named(tiny_bundle, tmp_path, pattern, damage, message):
    folder = shutil.copytree(tiny_bundle.folder, tmp_path / "bundle")
    damage(*folder.glob(pattern))
    with pytest.raises(ModelError, match=message):
        Translator(folder)


@pytest.mark.parametrize("file", ["model.safetensors", "spiece.model", "config.json"])
def test_a_broken_checkpoint_is_named(tiny_checkpoint, tmp_path, file):
    checkpoint = shutil.copytree(tiny_checkpoint, tmp_path / "broken")
    (checkpoint / file).write_bytes(b"junk")
    with pytest.raises(ModelError, match="broken: cannot read the checkpoint"):
        Translator(checkpoint)
