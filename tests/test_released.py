"""What an earlier release stored still opens. Each archive holds what its commit made with the two commands below.

326b0b8's also has a planning run, and its stored glossary. 9f18262's has a team's glossary, a job with one of two
shards done, an update, and a project with its lock and a review file. The folder 9e20352 is a project.
"""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import toy
from phrasewright import Translator
from phrasewright.cli.main import main
from phrasewright.jobs.sync.record.lock import Lock
from phrasewright.service.glossaries.store import GlossaryStore
from phrasewright.service.statuses import ForbiddenError
from phrasewright_export.families.adapter import shipped_adapter
from phrasewright_export.families.checkpoints import fetch_checkpoint, load_checkpoint
from phrasewright_export.families.update import Update
from phrasewright_export.planning.network import Coder
from syncing import aside, read, sync, write

RELEASED = Path(__file__).with_name("released")
TRAIN = (
    "train toy -o run --from en --to zh --layers 1 --width 16 --feed-forward 16 --heads 1 --vocabulary 130 "
    "--steps 150 --batch-tokens 200 --learning-rate 0.01 --table"
)
BATCH = "batch in out --to zh --model run"


@pytest.fixture(params=sorted(RELEASED.glob("*.tar.xz")), ids=lambda path: path.name)
def stored(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("model", "options"), [("run/bundle", "table"), ("run/checkpoint", "model")])
def test_bundle_table_and_checkpoint(stored, model, options):
    with Translator(model) as translator:
        text = translator.translate("The cat sees the {dog}.", to="zh", options=options).text
    assert set(text) & set(toy.WORDS.values()) and "{dog}" in text


def test_a_jobs_finished_files_still_count(stored, capsys):
    assert main(BATCH.split()) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["ok"] and report["files"]["unchanged"] == 1


def test_a_training_run_is_recognized(stored):
    before = Path("run/bundle/manifest.json").read_bytes()
    assert main(TRAIN.split()) == 0
    assert Path("run/bundle/manifest.json").read_bytes() == before


def only_in_326b0b8(test):
    return pytest.mark.parametrize("stored", [RELEASED / "326b0b8.tar.xz"], indirect=True)(test)


@only_in_326b0b8
def test_a_planning_run_its_coder_and_its_adapter(stored):
    with Translator("planned") as translator:
        assert translator.translate("The cat sees the dog.", to="zh").plan
    assert json.loads(Path("planned/run.json").read_text())["format_version"] == 2
    assert (
        len(set(Coder.load(Path("planned/planner/coder.safetensors")).plans([("N", "V", "."), ("V", "N", ".")]))) == 2
    )
    assert shipped_adapter(load_checkpoint(fetch_checkpoint("google-t5/t5-small"))).planner.languages == ("en", "de")


@only_in_326b0b8
def test_a_stored_glossary_is_read_by_every_team_and_changed_by_one(stored):
    store = GlossaryStore(Path("store"), 10).of("any")
    assert store.read(store.find("house").id)[1] == {("en", "de"): {"door": "Tür"}}
    with pytest.raises(ForbiddenError):
        store.delete(store.find("house").id)
    store.of("default").delete(store.find("house").id)


def only_in_9f18262(test):
    return pytest.mark.parametrize("stored", [RELEASED / "9f18262.tar.xz"], indirect=True)(test)


@only_in_9f18262
def test_a_teams_glossary_a_shard_list_and_an_update(stored, capsys):
    store = GlossaryStore(Path("store"), 10)
    assert store.of("web").read(store.of("web").find("house").id)[1] == {("en", "de"): {"door": "Tür"}}
    assert store.of("mobile").headings() == []
    assert main(["batch", "in", "shards", "--to", "zh", "--model", "run", "--shard", "1/2"]) == 0
    assert json.loads(Path("shards/.phrasewright/report.json").read_text())["unfinished_shards"] == []
    merged = Update.load(Path("tiny.update.safetensors")).merged_into(load_file("tiny.base.safetensors"))
    assert np.allclose(merged["matrix"], load_file("tiny.tuned.safetensors")["matrix"], atol=0.1)


@only_in_9f18262
def test_a_lock_and_a_review_file(stored, sent, monkeypatch):
    monkeypatch.chdir("project")
    assert sync("--check") == 0
    source = read("en.json")
    write("en.json", **source | {"ours": "Open the gate", "theirs": "Close The Window"})
    Path("en.md").write_text(Path("en.md").read_text().replace("make", "make all") + "\nThe end.\n")
    Path("en.pot").write_text(Path("en.pot").read_text().replace("Save the file", "Quit now"))
    assert sync("--review", "review.json") == 0
    assert read() == {"ours": "OPEN THE GATE", "theirs": "Fenster zu", "reviewed": "Hilfe bitte"}
    assert Path("de.md").read_text().endswith("Von Hand.\n\n```\nmake all\n```\n\nTHE END.\n")
    # Format 1 had called this translator's fuzzy text ours.
    assert "Wohl speichern" in aside() and "format 3" in Path("phrasewright.lock").read_text()


def test_a_lock_of_format_2_and_a_baseline(sent):
    shutil.copytree(RELEASED / "9e20352", Path(), dirs_exist_ok=True)
    before = Lock(Path())
    assert sync("--check") == 1 and sync("--check", "--baseline", "baseline.json") == 0
    texts = read(), Path("de.md").read_text()
    assert sync() == 1 and (read(), Path("de.md").read_text()) == texts and not sent
    after = Lock(Path())
    assert after.aside == before.aside and aside() == ["Blumen gießen"]
    for name, records in before.files.items():
        for key, [record] in records.by_key.items():
            [migrated] = after.files[name].by_key[key]
            assert migrated == record._replace(source_text=record.source_text or migrated.source_text)
    assert after.files["de.json", "de"].by_key["late"][0].source_text == "It is here"
    write("en.json", **read("en.json") | {"back": "Water the plants"})
    assert sync("--approve", "late") == 0 and read()["back"] == "Blumen gießen"
