"""A check remembers its findings, and never at the cost of a right answer."""

import subprocess
import sys
from pathlib import Path

import pytest

from phrasewright.cache import cache_folder
from phrasewright.jobs.sync import run
from syncing import configure, lay_out, read, sync, write

pytestmark = pytest.mark.usefixtures("sent")


@pytest.fixture
def planned(sent, monkeypatch):
    """A project that is up to date, and the languages that are planned from now on."""
    configure(top='glossary = "terms.csv"')
    Path("terms.csv").write_text("en,de\nhouse,HOUSE\n")
    write("en.json", a="Hi {name}", b="Open board")
    write("ja.json", a="mine {name}")
    assert sync() == sync("--check") == 0
    languages = []
    plan_language = run.plan_language
    monkeypatch.setattr(run, "plan_language", lambda *given: languages.append(given[2][0].to) or plan_language(*given))
    return languages


def test_nothing_is_read_twice(planned):
    assert sync("--check") == 0 and planned == []
    write("de.json", **read() | {"b": "mine"})
    assert sync("--check") == 0 and planned == ["de"]


@pytest.mark.parametrize(
    "change",
    [
        lambda: write("en.json", a="Hi {name}", b="Open board", c="New"),
        lambda: write("de.json", a="mine {nom}", b="OPEN BOARD"),
        lambda: Path("de.json").unlink(),
        lambda: Path("terms.csv").write_text("en,de\nboard,Tafel\n"),
        lambda: configure(targets='["de", "ja"]'),
        lambda: Path("phrasewright.lock").write_text("damaged\n"),
    ],
)
def test_any_change_is_seen(planned, change):
    change()
    assert sync("--check") == sync("--check") == 1


def test_other_options_get_their_own_answer(planned):
    assert (sync("--check", "--min-confidence", "0.95"), sync("--check")) == (1, 0)


def test_findings_come_back_whole_and_a_damaged_cache_is_passed_over(planned, capsys):
    write("en.json", a="Hi {name}", b="Open board", c="New")
    outputs = []
    for damage in (None, None, b"[", b'{"de": [1]}'):
        for path in cache_folder().glob("sync/*/checked.json") if damage else ():
            path.write_bytes(damage)
        capsys.readouterr()
        outputs.append((sync("--check", "--json"), capsys.readouterr().out))
    assert outputs == [outputs[0]] * 4 and '"missing"' in outputs[0][1]


def test_a_preference_screen_counts_as_an_input():
    array = '<resources><string-array name="modes"><item>Light mode</item></string-array></resources>'
    screen = '<ListPreference entryValues="@array/modes"/>'.replace("entryV", "android:entryV")
    lay_out({"res/values/strings.xml": array, "res/xml/screen.xml": screen})
    configure("res/values/strings.xml", "res/values-{android}/strings.xml")
    check = [sys.executable, "-m", "phrasewright", "sync", "--check"]
    assert subprocess.run(check, capture_output=True).returncode == 0
    Path("res/xml/screen.xml").unlink()
    assert subprocess.run(check, capture_output=True).returncode == 1


def test_languages_share_a_source_only_where_they_read_it_alike():
    configure(targets='["de", "ar", "sv", "he"]')
    write("en.json", dir="ltr", files_one="{{count}} file", files_other="{{count}} files")
    assert sync() == 0
    assert [(read(f"{to}.json")["dir"], len(read(f"{to}.json"))) for to in ("de", "ar", "sv")] == [
        ("ltr", 3),
        ("rtl", 7),
        ("ltr", 3),
    ]
