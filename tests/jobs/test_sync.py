"""sync's command: its configuration, its options, and what it learns from a project."""

import json
import re
from pathlib import Path

import docx
import pytest

from phrasewright.cli.main import main
from samples import SAMPLES, word_document
from syncing import authors, configure, read, snapshot, sync, write

pytestmark = pytest.mark.usefixtures("sent")


def test_a_check_loads_no_model_and_finds_a_persons_broken_variable(sent, capsys):
    configure()
    write("en.json", a="see {{name}}", b="%s of %d")
    write("de.json", a="siehe {{name}}", b="%2$d von %1$s")
    assert sync("--check") == 0
    write("de.json", a="siehe {{Name}}", b="%d von %s")
    before = snapshot()
    assert sync("--check") == 1 and snapshot() == before and not sent
    assert capsys.readouterr().out.count("broken '") == 2


def test_the_targets_layout_and_comments_stay():
    configure("en.yml", "{lang}.yml", rule='copy = ["*.brand"]\nignore = "debug"', targets='["ro"]')
    Path("en.yml").write_text(
        "en:\n  a:\n    # a note\n    first: one\n    old: two\n    brand: acme\n  debug: x y\n  n:\n    "
        "one: a cat\n    other: cats\n"
    )
    Path("ro.yml").write_text(
        "# ours\n\nro:\n    n:\n        other: mine  # why\n        zero: mine too\n    a:\n        old: "
        "mine\n        gone: mine\n"
    )
    assert sync() == 0
    assert Path("ro.yml").read_text() == (
        "# ours\n\nro:\n    n:\n        one: A CAT\n        few: CATS\n        other: mine  # why\n       "
        " zero: mine too\n"
        "    a:\n        # a note\n        first: ONE\n        old: mine\n        brand: acme\n        gone: mine\n"
    )


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_is_up_to_date_after_one_run(name, sent):
    Path(name).write_text(SAMPLES[name])
    configure(name, name if name == "a.xcstrings" else f"{{lang}}/{name}", targets='["de", "ro"]')
    assert sync() == 0 and sent
    before, sent[:] = snapshot(), []
    assert sync("--check") == sync() == 0 and snapshot() == before and not sent


def test_a_word_document_that_was_edited_is_kept():
    def save(name, text):
        Path(name).write_bytes(word_document(lambda document: document.add_paragraph(text)))

    configure("en.docx", "{lang}.docx")
    for text in ("one", "two"):
        save("en.docx", text)
        assert sync() == sync("--check") == 0 and docx.Document("de.docx").paragraphs[0].text == text.upper()
    save("de.docx", "mine")
    assert sync() == 0
    save("en.docx", "three")
    assert sync() == 1 and docx.Document("de.docx").paragraphs[0].text == "mine"


def test_the_project_teaches_wording_and_formality(sent):
    configure()
    write("en.json", a="Delete your old playlist", b="Delete your old playlists", c="Delete your old playlist")
    write("de.json", a="Lösche deine alte Abspielliste")
    assert sync() == 0
    assert [(segment.example, formality) for segment, formality in sent] == [
        ("Lösche deine alte Abspielliste", "informal")
    ]
    assert read()["c"] == read()["a"] and authors()["c"] == "machine"


def test_the_gate_approval_and_a_reviewers_file():
    configure()
    write("en.json", a="sure", b="vague", c="vague too")
    assert sync("--min-confidence", "0.5") == 0 and read() == {"a": "SURE"}
    assert sync("--report", "page.html") == sync("--check") == 0 and sync("--check", "--min-confidence", "0.5") == 1
    rows = re.findall(r'data-decision="([^"]*)"', Path("page.html").read_text())
    decision = next(each for each in (json.loads(row.replace("&quot;", '"')) for row in rows) if each["key"] == "c")
    Path("review.json").write_text(json.dumps({"phrasewright_review": 1, "decisions": [decision | {"target": "mine"}]}))
    assert sync("--approve", "b", "--review", "review.json") == sync("--check", "--min-confidence", "0.5") == 0
    assert read() == {"a": "SURE", "b": "VAGUE", "c": "mine"}
    assert sync("--retranslate", "*") == 0 and read()["c"] == "mine"
    assert sync("--retranslate", "c") == 0 and read()["c"] == "VAGUE TOO"
    assert sync("--approve", "typo") == sync("--approve", "typo", "--dry-run") == 1


def test_a_plural_form_is_named_as_its_file_spells_it():
    configure()
    write("en.json", cat_one="a cat", cat_other="cats")
    assert sync() == sync("--approve", "cat_one") == 0
    assert authors() == {"cat[one]": "person", "cat[other]": "machine"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "en.json", "targets": '["de", "fr"]'}, "would be written twice|is also an input"),
        ({"target": "../{lang}.json"}, "outside the project"),
        ({"target": "{language}.json"}, "it may use {lang}"),
        ({"source": "absent.json"}, "there is no file absent.json"),
        ({"top": "formallity = 1"}, "formallity: Extra inputs"),
        ({"rule": "syntax = 'nonesuch'"}, "unknown syntax"),
        ({"top": "oops"}, "line 3"),
    ],
)
def test_a_bad_configuration(settings, message, capsys):
    write("en.json", a="b")
    configure(**settings)
    assert sync() == 1 and re.search(message, capsys.readouterr().err) and read("en.json") == {"a": "b"}


def test_init_finds_the_layouts(capsys):
    files = {
        "web/locales/en/common.json": "{}",
        "web/locales/fr/common.json": "{}",
        "po/app.pot": "",
        "po/de/LC_MESSAGES/app.po": "",
    }
    files |= {"res/values/strings.xml": SAMPLES["strings.xml"], "res/values-pt-rBR/strings.xml": SAMPLES["strings.xml"]}
    for name, content in (
        files | {"package.json": "{}", "node_modules/a/en.json": "{}", "config/app.yml": "a: b"}
    ).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    assert main(["init"]) == 0
    text = Path("phrasewright.toml").read_text()
    assert re.findall('target = "(.*)"', text) == [
        "po/{posix}/LC_MESSAGES/app.po",
        "res/values-{android}/strings.xml",
        "web/locales/{lang}/common.json",
    ]
    assert 'targets = ["de", "fr"]\n# Kept up, and not translated: pt-BR.' in text
    assert main(["init"]) == 1 and sync() == 0 and Path("res/values-fr/strings.xml").exists()


def test_the_glossary_has_only_what_is_consistent(capsys):
    configure()
    pairs = [("Open the folder", "Mappe öffnen"), ("New folder", "Neue Mappe"), ("Two folders", "Zwei Mappen")]
    pairs += [("Your account", "Ihr Konto"), ("Account name", "Name des Zugangs"), ("An account", "Ein Profil")]
    for side, name in enumerate(["en.json", "de.json"]):
        write(name, **{f"k{n}": pair[side] for n, pair in enumerate(pairs)})
    assert main(["glossary"]) == 0
    assert capsys.readouterr().out == "en,de,strings\nfolder,Mappe,3\n"
