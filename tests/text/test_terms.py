"""Terms that inflect: what matches, which words count as a target, and what the real model makes of it."""

import pytest

from checks import assert_aligned, linked
from phrasewright import Glossary, InputError, Segment, read_glossary
from phrasewright.files.streams.jsonl import parse_segment
from phrasewright.language.table import rules_of
from phrasewright.text.terms.inflection import TargetForms
from phrasewright_client import wire

TERMS = [("scene", "Szene"), ("computer", "Rechner"), ("book", "Buch"), ("save", "speichern"), ("file", "Datei")]


def terms_in(translator, text, terms=TERMS, markup="text"):
    result = translator.translate(Segment(text, markup, terms), to="de")
    assert_aligned(text, result)
    assert not result.warnings
    spans = [(link.source, link.target) for link in result.alignment if link.kind == "term"]
    return {text[slice(*source)]: result.text[slice(*target)] for source, target in spans}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("All scenes were saved.", {"scenes": "Szenen", "saved": "gespeichert"}),
        ("Scenes", {"Scenes": "Szenen"}),
        ("We worked with old computers.", {"computers": "Rechnern"}),
        ("The price of the computer is high.", {"computer": "Rechners"}),
        ("He bought three books.", {"books": "Bücher"}),
        ("Open the main scene.", {"main scene": "Hauptszene"}),
        ("She filed a complaint.", {}),
    ],
)
def test_terms_inflect_and_join_compounds(translator, text, expected):
    assert terms_in(translator, text) == expected


def test_exact_entries_and_names_neither_match_nor_take_endings(translator):
    for entry in [("computer", "Rechner", "exact"), ("Computer", "Rechner")]:
        text = f"The price of the {entry[0]} is high, like that of all {entry[0]}s."
        assert terms_in(translator, text, [entry]) == {entry[0]: "Rechner"}


def test_no_compound_crosses_a_tag(translator):
    text = "She won the <b>gold</b> medal."
    assert terms_in(translator, text.replace("</b> medal", " medal</b>"), [("gold", "Gold")], "html") == {
        "gold medal": "Goldmedaille"
    }
    result = translator.translate(Segment(text, "html", [("gold", "Gold")]), to="de")
    assert linked(text, result)["gold"].startswith("Gold")


@pytest.mark.parametrize(
    ("target", "inflection", "language", "expected"),
    [
        ("Änderung", "plural", "de", "Änderungen"),
        ("Verzeichnis", "plural", "de", "Verzeichnisse"),
        ("Fenster", "plural", "de", "Fenster"),
        ("hochladen", "past", "de", "hochgeladen"),
        ("exportieren", "past", "de", "exportiert"),
        ("beenden", "past", "de", "beendet"),
        ("öffnen", "past", "de", "geöffnet"),
        ("verlieren", "past", "de", "verloren"),
        ("vergeben", "plural", "de", "vergibt"),
        ("base de données", "plural", "fr", "bases de données"),
        ("fichier", "plural", "fr", "fichiers"),
        ("enregistrer", "past", "fr", "enregistré"),
    ],
)
def test_the_form_for_a_target_that_the_model_does_not_expect(target, inflection, language, expected):
    assert rules_of(language).likely_form(target, inflection, is_borrowed=False) == expected


def test_a_stem_changes_only_if_the_source_word_is_inflected():
    singular, plural = (TargetForms(("Buch",), "de", inflection, "") for inflection in (None, "plural"))
    assert singular.is_inflected("Buches") and plural.is_inflected("Bücher")
    assert not any(map(singular.is_inflected, ["Bücher", "buches", "Bucht"]))


def test_the_exact_mark_in_files_json_and_messages(tmp_path):
    terms = [("a", "b", "exact"), ("c", "d")]
    for content in ("a,b,EXACT\nc,d\n", "Exact;target;source\nYes;b;a\nno;d;c\n"):
        (tmp_path / "terms.csv").write_text(content)
        assert read_glossary(tmp_path / "terms.csv").terms_for(Segment("a c")) == terms
    segment = parse_segment('{"text": "", "terms": [["a", "b", "Exact"], ["c", "d"]]}', "text")
    assert wire.read_segment(wire.segment_message(segment)).terms == terms
    with pytest.raises(InputError, match=r"not \('a', 'b', 'noun'\)"):
        Glossary([("a", "b", "noun")])
    (tmp_path / "terms.csv").write_text("source,target,exact\na,b,maybe\n")
    with pytest.raises(InputError, match="line 2: the column named exact takes yes or no"):
        read_glossary(tmp_path / "terms.csv")


def test_a_server_is_sent_the_entries_that_inflected_words_need():
    assert Glossary(TERMS).terms_for(Segment("Scenes were saved")) == [("save", "speichern"), ("scene", "Szene")]
