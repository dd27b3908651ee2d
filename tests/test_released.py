"""What an earlier release stored still opens. Each archive holds what its commit made with the two commands below."""

import json
import tarfile
from pathlib import Path

import pytest

import toy
from phrasewright import Translator
from phrasewright.cli.main import main

TRAIN = (
    "train toy -o run --from en --to zh --layers 1 --width 16 --feed-forward 16 --heads 1 --vocabulary 130 "
    "--steps 150 --batch-tokens 200 --learning-rate 0.01 --table"
)
BATCH = "batch in out --to zh --model run"


@pytest.fixture(params=sorted(Path(__file__).with_name("released").glob("*.tar.xz")), ids=lambda path: path.name)
def stored(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("model", "options"), [("run/bundle", "table"), ("run/checkpoint", "model")])
def test_bundle_table_and_checkpoint(stored, model, options):
    with Translator(model) as translator:
        text = translator.translate("The cat sees the {dog}.", to="zh", options=options).text
    assert set(text) & set(toy.WORDS.values()) and "{dog}" in text


def test_a_job_resumes(stored, capsys):
    assert main(BATCH.split()) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["segments"]["resumed"], report["files"]["unchanged"]) == (2, 1)


def test_a_training_run_is_recognized(stored):
    before = Path("run/bundle/manifest.json").read_bytes()
    assert main(TRAIN.split()) == 0
    assert Path("run/bundle/manifest.json").read_bytes() == before
