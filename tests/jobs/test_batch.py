"""Batch jobs: whatever interrupts one, running it again gives what an undisturbed run gives."""

import errno
import io
import json
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from test_xliff import one

import shouting
from phrasewright import Glossary, InputError
from phrasewright.cli.main import main
from shouting import run_job


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder


def tree(folder, state=False):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {str(p.relative_to(folder)): p.read_bytes() for p in files if state or ".phrasewright" not in p.parts}


@pytest.fixture
def inputs(tmp_path):
    files = {f"deep/{n}.json": json.dumps({"a": f"cat {n}", "b": "dog"}) for n in range(12)}
    files["huge.txt"] = "".join(f"line {n}\r\n" for n in range(400))
    files["m.pot"] = 'msgid "cat"\nmsgstr ""\n'
    return write(tmp_path / "in", files | {"lines.jsonl": '{"text": "a"}\n', "logo.png": ""})


@pytest.fixture
def undisturbed(inputs, tmp_path):
    run_job(inputs, tmp_path / "undisturbed")
    return tmp_path / "undisturbed"


def test_kills_at_random_moments_lose_nothing(inputs, undisturbed, tmp_path):
    sampler, outputs = random.Random(0), tmp_path / "out"
    for _ in range(5):
        with subprocess.Popen([sys.executable, shouting.__file__, inputs, outputs], stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(sampler.uniform(0.01, 0.08))
            process.kill()
        assert tree(outputs).items() <= tree(undisturbed).items()
    assert run_job(inputs, outputs)[0].is_ok
    assert tree(outputs, state=True) == tree(undisturbed, state=True)


@pytest.mark.parametrize("renamed", [".json", ".jsonl"], ids=["output", "journal"])
def test_a_kill_just_before_a_rename_leaves_no_draft(inputs, undisturbed, tmp_path, monkeypatch, renamed):
    def killed(draft, target, replace=Path.replace):
        if target.suffix == renamed:
            raise KeyboardInterrupt
        return replace(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", killed)
        patch.setattr(Path, "unlink", lambda *_, **__: None)  # a killed process tidies nothing
        run_job(inputs, tmp_path / "out")
    assert list((tmp_path / "out").rglob("*.part"))
    assert run_job(inputs, tmp_path / "out")[0].is_ok
    assert tree(tmp_path / "out", state=True) == tree(undisturbed, state=True)


def test_a_job_carries_on_inside_a_file(inputs, undisturbed, tmp_path, monkeypatch):
    def interrupted(segment, shout=shouting.shout):
        if segment.text == "line 300":
            raise KeyboardInterrupt
        return shout(segment)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shouting, "shout", interrupted)
        run_job(inputs, tmp_path / "out")
    _, sent = run_job(inputs, tmp_path / "out")
    assert sent[0] == "line 300" and tree(tmp_path / "out") == tree(undisturbed)


@pytest.mark.parametrize("seed", range(4))
def test_a_full_disk_leaves_no_partial_file(inputs, undisturbed, tmp_path, monkeypatch, seed):
    sampler, outputs, real_open = random.Random(seed), tmp_path / "out", Path.open

    class Failing(io.FileIO):
        def write(self, data):
            if sampler.random() < 0.15:
                super().write(data[: sampler.randrange(len(data))])
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    with monkeypatch.context() as patch:
        patch.setattr(
            Path, "open", lambda p, mode="r", **k: Failing(p, mode) if mode in ("ab", "wb") else real_open(p, mode, **k)
        )
        for _ in range(2):
            report, _ = run_job(inputs, outputs)
            assert b"No space left" in report.render() and tree(outputs).items() < tree(undisturbed).items()
    assert run_job(inputs, outputs)[0].is_ok
    assert tree(outputs, state=True) == tree(undisturbed, state=True)


def test_shards_together_equal_one_job(inputs, tmp_path):
    whole, sent = run_job(inputs, tmp_path / "whole", ["de", "fr"])
    parts = [run_job(inputs, tmp_path / "parts", ["de", "fr"], shard=(index, 3)) for index in range(3)]
    (tmp_path / "parts/.phrasewright/3-shards.json").unlink()
    merged = (tmp_path / "parts/.phrasewright/report.json").rename(tmp_path / "report.json")
    assert json.loads(merged.read_text()) == json.loads(whole.render(unfinished_shards=[]))
    assert tree(tmp_path / "parts", state=True) == tree(tmp_path / "whole", state=True)
    assert sum(len(texts) for _, texts in parts) == len(sent) and all(texts for _, texts in parts)
    assert (whole.files["written"], whole.files["skipped"]) == (30, 1) and "fr/deep/0.json" in tree(tmp_path / "whole")


def test_a_change_redoes_what_it_affects(inputs, undisturbed):
    report, sent = run_job(inputs, undisturbed)
    assert (sent, report.files["unchanged"], report.segments["translated"]) == ([], 15, 0)
    write(inputs, {"deep/0.json": '{"a": "cat 0", "b": "bird"}'})
    assert run_job(inputs, undisturbed)[1] == ["bird"] and b"BIRD" in tree(undisturbed)["deep/0.json"]
    assert run_job(inputs, undisturbed, glossary=Glossary([("dog", "Hund")]))[1] == ["dog"] * 11
    assert len(run_job(inputs, undisturbed, identity="another model")[1]) == 426


def test_outputs_that_someone_else_wrote_stay(inputs, undisturbed):
    write(undisturbed, {"m.pot": "mine", "new.txt": "also mine"})
    report, _ = run_job(inputs, undisturbed)
    assert report.is_ok and report.files["edited"] == 1
    write(inputs, {"m.pot": 'msgid "bird"\nmsgstr ""\n', "new.txt": "a"})
    for _ in range(2):
        report, _ = run_job(inputs, undisturbed)
        assert report.files["failed"] == 2
    assert (tree(undisturbed)["m.pot"], tree(undisturbed)["new.txt"]) == (b"mine", b"also mine")


def test_inputs_are_never_written_to(tmp_path):
    inputs = write(tmp_path / "in", {"a.txt": "a", "in/b.txt": "b"})
    before = tree(inputs)
    report, _ = run_job(inputs, tmp_path)
    assert b"would overwrite an input" in report.render() and tree(inputs) == before
    for _ in range(2):
        assert run_job(inputs, inputs / "de")[0].is_ok
    assert sorted(tree(inputs / "de")) == ["a.txt", "in/b.txt"]


@pytest.mark.parametrize(
    ("template", "message"),
    [("{lang}.json", "would both become"), ("../{name}", "inside the output folder"), ("{name.x}", "may use only")],
)
def test_bad_output_names(inputs, tmp_path, template, message):
    with pytest.raises(InputError, match=message):
        run_job(inputs, tmp_path / "out", template=template)


def test_a_later_format_is_refused(inputs, undisturbed):
    for journal in (undisturbed / ".phrasewright").glob("*.jsonl"):
        journal.write_bytes(journal.read_bytes().replace(b'"format_version":1', b'"format_version":2'))
    assert b"format 2 needs a newer" in run_job(inputs, undisturbed)[0].render()


def test_the_commands_with_the_real_model(default_bundle, tmp_path, capfd):
    files = {
        "app.pot": 'msgid "&Open the door"\nmsgstr ""\n',
        "a.xlf": one('<trans-unit id="1"><source>The <g id="1">old house</g> is big.</source></trans-unit>'),
        "bad.json": '{\n"a": }',
        "notes.doc": "",
    }
    inputs, outputs = write(tmp_path / "in", files), tmp_path / "out"
    write(tmp_path, {"terms.csv": "en;de;fr\ndoor;Pforte;\n"})
    options = ["--glossary", tmp_path / "terms.csv", "--report", tmp_path / "page.html"]
    assert (
        main(
            ["batch", *map(str, [inputs, outputs, "--to", "de,fr", "--output-name", "{stem}.{lang}{suffix}", *options])]
        )
        == 1
    )
    report, written = json.loads(capfd.readouterr().out), tree(outputs)
    assert [(error["file"], error["line"]) for error in report["errors"]] == [("bad.json", 2)] * 2
    assert report["skipped"] == [{"file": "notes.doc", "reason": "unknown type"}]
    assert b"Pf&orte" in written["app.de.pot"] and b"porte" in written["app.fr.pot"].replace(b"&", b"")
    assert b'<g id="1">alte Haus</g>' in written["a.de.xlf"]
    assert 'class="term" data-link' in (tmp_path / "page.html").read_text(encoding="utf-8")

    assert main(["translate", str(inputs / "a.xlf"), "--to", "de"]) == 0
    assert capfd.readouterr().out.encode() == written["a.de.xlf"]


def test_a_file_that_is_added_between_two_shards_moves_no_other(tmp_path):
    inputs, outputs = tmp_path / "in", tmp_path / "out"
    inputs.mkdir()

    def run_shard(index, *added):
        for name in added:
            (inputs / f"{name}.txt").write_text("text\n")
        report, _ = run_job(inputs, outputs, shard=(index, 2))
        return report.content(), json.loads((outputs / ".phrasewright/report.json").read_text())

    assert run_shard(0, *"bcde")[1].items() >= {"ok": False, "unfinished_shards": [1]}.items()
    own, merged = run_shard(1, "a")
    assert sorted(path.stem for path in outputs.glob("*.txt")) == [*"bcde"]
    assert (merged["ok"], merged["unfinished_shards"], own["warnings"][0]["file"]) == (False, [0], "a.txt")
    _, merged = run_shard(0)
    assert merged["ok"] and merged["files"]["written"] + merged["files"]["unchanged"] == 5
