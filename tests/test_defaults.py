"""Results that would be silently wrong, and small inputs that would cost much, with no option given."""

import io
import json
import shutil
import zipfile
from concurrent.futures import Future
from pathlib import Path

import pytest

from phrasewright import InputError, Segment, read_glossary
from phrasewright.files.checking import refusal_of
from phrasewright.files.formats.document import Purpose
from phrasewright.files.formats.registry import read_document
from phrasewright.jobs.route import Route
from phrasewright.language.detection import detect
from phrasewright.quality.profiles import Profile
from phrasewright_export.export import export_bundle
from phrasewright_export.families import checkpoints
from phrasewright_export.families.calibration import Calibration
from phrasewright_export.graphs.graph import Graph
from shouting import translated
from syncing import configure, read, sync, write

NEAR_MATCHES = [
    json.loads(line) for line in (Path(__file__).parent / "running/near_matches.jsonl").read_text().splitlines()
]


def test_a_near_match_lends_no_word_for_what_only_its_source_says(translator):
    segments = [
        Segment(each["source"], example=each["translation"], example_source=each["known"]) for each in NEAR_MATCHES
    ]
    results = zip(NEAR_MATCHES, translator.translate_many(segments, to="de"), strict=True)
    assert [result.text for case, result in results if case["must_not_contain"] in result.text.lower()] == []


def test_a_match_under_another_key_is_a_guess(sent):
    configure()
    write("en.json", verb="vague", state="vague")
    write("de.json", verb="mine")
    assert sync("--min-confidence", "0.5") == 0 and read() == {"verb": "mine"}
    assert sync("--report", "page.html") == 0 and read()["state"] == "mine"
    assert "under another key" in Path("page.html").read_text()
    assert sync("--check") == 0 and sync("--check", "--min-confidence", "0.1") == 1


@pytest.mark.parametrize(
    "variable", ["<%= name %>", "[[name]]", "%%name%%", "((first_name))", "*|NAME|*", "@name@", "[% name %]"]
)
@pytest.mark.parametrize("markup", ["text", "html"])
def test_whatever_may_be_a_variable_stays_whole(translator, variable, markup):
    assert variable in translator.translate(Segment(f"The {variable} field is required.", markup), to="de").text


def test_yaml_labels_are_translated_and_booleans_are_not():
    assert translated("a: Yes\nb: Off\nc: yes\nd: True\n", "yaml") == 'a: "YES"\nb: "OFF"\nc: yes\nd: True\n'


@pytest.mark.parametrize("text", ["这是一个句子。", "هذه جملة", "นี่คือประโยค OK"])
def test_text_that_the_model_cannot_read_has_no_confidence(translator, text):
    result = translator.translate(text, to="de")
    assert result.confidence == 0 and "cannot read" in result.warnings[0]
    assert translator.translate(f"Switch the language of this page to {text[:3]}", to="de").confidence > 0


@pytest.mark.parametrize(
    ("header", "cell", "terms"),
    [
        ("Usage notes", "Deprecated in the old manual", [("door", "Luke")]),
        ("Usage", "Do not use as a verb", [("door", "Luke")]),
        ("Status", "Do not use", [("door", "Luke", "forbidden")]),
        ("Forbidden", "yes", [("door", "Luke", "forbidden")]),
        ("Forbidden", "Pforte; Tor", [("door", "Luke"), ("door", "Pforte", "forbidden"), ("door", "Tor", "forbidden")]),
    ],
)
def test_what_a_glossary_forbids(tmp_path, header, cell, terms):
    (tmp_path / "terms.csv").write_text(f"en,de,{header}\ndoor,Luke,{cell}\n")
    assert list(read_glossary(tmp_path / "terms.csv", to="de").terms_for(Segment("a door"))) == terms


@pytest.mark.parametrize(("target", "result"), [("mine", "mine"), ("text", "TEXT"), ("", "TEXT")])
def test_a_persons_text_in_a_target_that_is_not_begun(target, result):
    unit = f'<trans-unit id="a"><source>text</source><target state="new">{target}</target></trans-unit>'
    assert f">{result}</target>" in translated(
        f'<xliff version="1.2"><file><body>{unit}</body></file></xliff>', "xliff"
    )


def test_a_jobs_key_covers_the_near_match_and_the_syntax():
    route = Route("en", "de", lambda segment: Future(), "", None)
    assert len({route.key(each) for each in (Segment("a"), Segment("a", example="b"), Segment("a", syntax="c"))}) == 3


@pytest.mark.parametrize(
    ("form", "text", "problem"),
    [
        ("one", "eine Datei", ""),
        ("one", "%1$d Datei", ""),
        ("one", "%2$d Datei", "adds %2$d"),
        ("other", "Dateien", "lacks %1$d"),
        ("other", "%1$d Dateien, 100%", "bare %"),
        ("other", "%1$d Dateien, 100%%", ""),
        ("other", "%1$d Dateien}", "stray brace"),
    ],
)
def test_what_a_check_finds_in_a_plural(form, text, problem):
    items = '<item quantity="one">one file</item><item quantity="other">%1$d files</item>'
    document = read_document(
        f'<resources><plurals name="n">{items}</plurals></resources>'.encode(), "android", Purpose("de")
    )
    found = refusal_of(next(unit for unit in document.units if unit.plural_form == form), text, Profile.CHECK)
    assert problem in found and bool(found) == bool(problem)


def test_a_damaged_checkpoint_in_the_cache_is_built_again(default_bundle, tmp_path, monkeypatch):
    whole = checkpoints.fetch_checkpoint("phrasewright-software")
    monkeypatch.setenv("PHRASEWRIGHT_CACHE", str(tmp_path))
    damaged = shutil.copytree(whole, tmp_path / "checkpoints" / whole.name)
    with (damaged / "model.safetensors").open("r+b") as file:
        file.seek(100_000_000)
        file.write(bytes(1000))
    assert not checkpoints._is_whole(damaged)
    assert checkpoints._is_whole(checkpoints.fetch_checkpoint("phrasewright-software"))


def test_a_fingerprint_depends_on_the_inputs_and_not_on_rounding(tiny_checkpoint, tmp_path, monkeypatch):
    def manifest(name, precision="float32"):
        export_bundle(str(tiny_checkpoint), tmp_path / name, precision)
        return json.loads((tmp_path / name / "manifest.json").read_text())

    first, weight = manifest("first"), Graph.weight

    def rounded_otherwise(self, name, array, *rest, **named):
        return weight(self, name, array * array.dtype.type(1.000001), *rest, **named)

    assert manifest("other", "int8")["fingerprint"] != first["fingerprint"]
    monkeypatch.setattr(Graph, "weight", rounded_otherwise)
    monkeypatch.setattr("phrasewright_export.export.known_calibration", lambda *_: calibration_of(tmp_path / "first"))
    second = manifest("second")
    assert second["fingerprint"] == first["fingerprint"] and second["sha256"] != first["sha256"]


def calibration_of(bundle):
    return Calibration.model_validate_json((bundle / "calibration.json").read_bytes())


@pytest.mark.parametrize(
    ("label", "language"), [("Settings", "en"), ("Save", "en"), ("Löschen", "de"), ("Annuler", "fr")]
)
def test_a_short_label_is_detected(label, language):
    assert detect(label, ("en", "de", "fr", "ro"))[0] == language


def test_a_word_document_of_empty_paragraphs_is_refused():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", "<d>" + "<p/>" * 1_000_001 + "</d>")
    with pytest.raises(InputError, match="the limit is 1,000,000"):
        read_document(packed.getvalue(), "docx", Purpose("de"))


@pytest.mark.parametrize("line", ['{} = "a"', "[{}]", 'a = {{ {} = "a" }}'])
def test_a_deep_toml_key_is_refused(line):
    with pytest.raises(InputError, match="line 1: a key nests too deeply"):
        read_document(line.format(".".join("a" * 20_000)).encode(), "toml", Purpose("de"))
