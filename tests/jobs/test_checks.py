"""`sync --check`: kinds, severities, outputs and baselines; the action; and pseudo-locales."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from phrasewright.cli.main import main
from phrasewright.files.checking import refusal_of
from phrasewright.files.formats.document import Purpose
from phrasewright.files.formats.registry import format_of, read_document
from phrasewright.quality.profiles import Profile
from samples import SAMPLES
from servers import needs
from syncing import configure, lay_out, read, snapshot, sync, write

ROOT = Path(__file__).parents[2]


@pytest.fixture
def findings(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    configure()

    def findings(*arguments):
        capsys.readouterr()
        status = sync("--check", "--json", *arguments)
        return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return findings


@pytest.mark.parametrize(
    ("source", "target", "kind"),
    [
        ("Wait 30 days", "Warte 14 Tage", "number"),
        ("Up to 1,500 files", "Bis zu 1.500 Dateien", None),
        ("Wait 2 days", "Warte zwei Tage", None),
        ("Page 12", "صفحة ١٢", None),
        ("See https://example.org/help", "Siehe https://example.com/hilfe", "link"),
        ("See https://example.org/en/help", "Siehe https://example.org/de/help", None),
        ("Delete it?", "Löschen.", "final-mark"),
        ("Name:", "Vorname", "final-mark"),
        ("Loading...", "Lädt …", None),
        ("Files and so on", "Dateien usw.", None),
        ("Open the board", "Brett öffnen", "term"),
        ("Open the boards", "Pinnwände öffnen", None),
    ],
)
def test_a_warning_applies_to_a_persons_text_and_does_not_fail(findings, source, target, kind):
    configure(top='glossary = "terms.csv"')
    Path("terms.csv").write_text("en,de\nboard,Pinnwand\n")
    write("en.json", a=source)
    write("de.json", a=target)
    status, found = findings()
    assert status == 0
    assert [(each["kind"], each["severity"], each["line"]) for each in found] == [(kind, "warning", 2)] * bool(kind)


def test_warnings_across_strings_and_the_projects_settings(findings):
    write("en.json", a="Your file", b="Your name", c="Your list", d="Show all", e="Show all", f="Show all", g="Ok")
    write(
        "de.json",
        a="Ihre Datei",
        b="Ihr Name",
        c="Deine Liste",
        d="Alle zeigen",
        e="Alle auflisten",
        f="Alle zeigen",
        g="Gut",
    )
    configure(top="max_length = { g = 2 }")
    assert {each["key"]: each["kind"] for each in findings()[1]} == {"c": "address", "e": "inconsistent", "g": "length"}
    configure(top='severity = { Address = "error", length = "off" }\nsilence = { inconsistent = "[de]" }')
    status, found = findings()
    assert (status, [(each["key"], each["severity"]) for each in found]) == (1, [("c", "error")])
    configure(top='severity = { adress = "error" }')
    assert findings() == (1, [])


def test_a_summary_is_short_and_sarif_points_at_the_source(findings, capsys):
    write("en.json", **{f"k{number}": "Text" for number in range(500)}, last="Hi {name}")
    write("de.json", last="Hallo {nam}")
    before = snapshot()
    assert sync("--check") == 1 and snapshot() == before
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) < 12 and "de, error: 500 missing" in lines and lines[-1] == "501 errors"
    found = findings("--sarif", "out.sarif")[1]
    assert set(found[0]) == {"file", "line", "language", "key", "kind", "severity", "message"} and len(found) == 501
    results = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
    places = [each["locations"][0]["physicalLocation"] for each in (results[7], results[-1])]
    assert [(each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in places] == [
        ("en.json", 9),
        ("de.json", 2),
    ]
    assert "{{nam}}" in results[-1]["message"]["text"]


def test_a_baseline_excuses_only_what_it_has_seen(findings):
    configure(targets='["de", "fr"]')
    write("en.json", a="One", b="Hi {name}")
    write("de.json", b="Hallo {nam}")
    assert (
        sync("--check", "--write-baseline", "known.json")
        == sync("--check", "--write-baseline", "known.json", "--to", "de")
        == 0
    )
    write("en.json", first="", a="One", b="Hi {name}")
    Path("de.json").write_text("\n\n" + Path("de.json").read_text())
    assert findings("--baseline", "known.json") == (0, [])
    write("en.json", a="One", b="Hi {name}", c="New")
    write("de.json", b="Hallo {other}")
    status, found = findings("--baseline", "known.json", "--to", "de")
    assert (status, [(each["key"], each["kind"]) for each in found]) == (1, [("b", "broken"), ("c", "missing")])
    before = snapshot()
    for arguments in (["--write-baseline", "de.json"], ["--baseline", "en.json"], ["--baseline", "absent"]):
        assert sync("--check", *arguments) == 1 and snapshot() == before


def test_the_action_keeps_a_repositorys_text_from_being_code(findings, tmp_path):
    hostile = "x\n::add-mask::y\r##[error]z ``` $(touch ran) %0A"
    write("en.json", **{hostile: "Text"})
    lay_out({"phrasewright/__init__.py": "open('ran', 'w')"})
    files = {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    environment = os.environ | files | {"RUNNER_TEMP": str(tmp_path), "INPUT_ARGUMENTS": "--to 'de'"}
    command = [sys.executable, "-I", "-m", "phrasewright.cli.action"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    first, *lines = run.stdout.splitlines()
    (annotation,) = lines[lines.index(f"::{first.removeprefix('::stop-commands::')}::") + 1 :]
    assert run.returncode == 1 and not Path("ran").exists()
    assert annotation.startswith("::error file=en.json,line=2,title=missing::") and "%250A" in annotation
    assert Path("GITHUB_STEP_SUMMARY").read_text().endswith("1 error\n````\n")
    assert Path("GITHUB_OUTPUT").read_text().startswith("changed=false\nsummary=")
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)


@needs("actionlint")
def test_the_guides_workflows_pass_actionlint(tmp_path):
    workflows = re.findall(r"(?s)```yaml\n(name:.*?)```", (ROOT / "docs/guides/pull-requests.md").read_text())
    assert len(workflows) == 2
    files = {
        f".github/workflows/{number}.yml": re.sub(r"\S+/phrasewright@\S+", "./", text)
        for number, text in enumerate(workflows)
    }
    lay_out(
        {tmp_path / name: text for name, text in files.items()}
        | {tmp_path / "action.yml": (ROOT / "action.yml").read_text()}
    )
    (tmp_path / ".git").mkdir()
    subprocess.run(["actionlint"], cwd=tmp_path, check=True)


def test_pseudo_locales_need_no_model(findings, monkeypatch):
    monkeypatch.setattr("phrasewright.cli.connection.Connection._local", None)
    configure(targets='["en-XA", "ar-XB"]')
    write("en.json", a="Save <b>{count}</b> files", b="Monday", c="https://example.org")
    assert sync() == 0 and findings() == (0, [])
    assert read("en-XA.json") == {
        "a": "[Šåṽé <b>{count}</b> ƒîļéš one two three]",
        "b": "[Ḿöñðåý one two]",
        "c": "https://example.org",
    }
    assert read("ar-XB.json")["b"] == "\u200f\u202eMonday\u202c\u200f"


@pytest.mark.parametrize("to", ["en-XA", "ar-XB"])
@pytest.mark.parametrize("name", SAMPLES)
def test_pseudo_locales_keep_every_formats_syntax(tmp_path, name, to):
    data = SAMPLES[name] if isinstance(SAMPLES[name], bytes) else SAMPLES[name].encode()
    (tmp_path / name).write_bytes(data)
    assert main(["translate", str(tmp_path / name), "--to", to, "--retranslate", "-o", str(tmp_path / "out")]) == 0
    kind = format_of(Path(name), data).name
    source = read_document(data, kind, Purpose(to, path=Path(name)))
    written = read_document((tmp_path / "out").read_bytes(), kind, Purpose(to, path=Path(name), is_translation=True))
    texts = {unit.key: unit.existing or unit.segment.text for unit in written.units}
    assert any(re.search("[åéö\u202e]", text) for text in texts.values())
    assert not any(
        refusal_of(unit, texts[unit.key], Profile.CORRECTION) for unit in source.units if unit.key and unit.key in texts
    )


def test_a_large_check_finds_the_same_in_several_processes_and_imports_no_engine(findings):
    configure(targets='["de", "fr"]')
    strings = {f"k{number}": f"Some words of the text {number}" for number in range(7000)}
    write("en.json", **strings, last="Hi {name}")
    for to in ("de", "fr"):
        write(f"{to}.json", **{key: text.upper() for key, text in strings.items()}, last=f"{to} {{nam}}")
    script = "from phrasewright.cli.main import main; import sys; main(['sync', '--check', '--json']); "
    script += "print(sorted({'onnxruntime', 'grpc', 'httpx'} & set(sys.modules)))"
    *lines, imported = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stdout.splitlines()
    assert [(each["language"], each["kind"]) for each in map(json.loads, lines)] == [("de", "broken"), ("fr", "broken")]
    assert imported == "[]"


def test_a_word_that_may_mean_they_does_not_mix_the_forms_of_address(findings):
    write("en.json", a="Your list", b="Your posts stay. They are public.", c="Click to save your list")
    write("de.json", a="Deine Liste", b="Deine Beiträge bleiben. Sie sind öffentlich.", c="Klicken Sie für deine Liste")
    configure()
    assert [(each["key"], each["kind"]) for each in findings()[1]] == [("c", "address")]


def test_a_variable_in_an_unclosed_tag_is_not_called_missing(findings):
    write("en.json", a='Go to <a href="%(link)s">%(name)s</a>')
    write("de.json", a='Zu <a href="%(link)s">%(name)s')
    configure()
    assert [each["message"] for each in findings()[1]] == ["the tag that holds %(link)s is not closed"]
