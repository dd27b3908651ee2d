"""The project's own words: its memory, names, closed vocabularies and length limits."""

from pathlib import Path

import pytest

from phrasewright import Hint, Segment
from phrasewright.files.formats.document import Unit
from phrasewright.files.memories.memory import Memory
from syncing import configure, read, sync, write


def test_a_memory_gives_hints_only_for_words_that_the_source_has():
    memory = Memory()
    pairs = {
        "Open board": "Tafel öffnen",
        "Delete board": "Tafel löschen",
        "New board": "Neue Tafel",
        "Delete file": "Datei löschen",
    }
    for source, target in pairs.items():
        memory.add(Unit(Segment(source), 0, existing=target))
    hinted = {hint.target for hint in memory.hints(Unit(Segment("Rename board"), 0))}
    assert "Tafel" in hinted and not hinted & {"löschen", "öffnen", "Datei"}


def test_the_search_leans_towards_a_hint(translator):
    hint = Hint("user", "Nutzer", after=("Alle",))
    plain, hinted = (translator.translate(Segment("Show all users", hints=each), to="de").text for each in ([], [hint]))
    assert "Nutzer" not in plain and "Nutzer" in hinted


def test_a_limit_is_met_or_flagged(translator):
    long = translator.translate("Please select a file", to="de").text
    fitting, hopeless = (
        translator.translate(Segment("Please select a file", max_length=limit), to="de") for limit in (len(long) - 2, 8)
    )
    assert len(fitting.text) <= len(long) - 2 and "Datei" in fitting.text and not fitting.warnings
    assert hopeless.text == long and "its limit is 8" in hopeless.warnings[0]


def test_names_and_labels_go_to_the_model_as_terms(sent):
    configure(top='keep = ["Quick Share"]')
    write("en.json", app_name="Lumo", a="Welcome to Lumo", b="Use Quick Share", c="Save all", d='Choose "Save all" now')
    write("de.json", c="mine")
    sync()
    terms = {segment.text: [term[:2] for term in segment.terms] for segment, _ in sent}
    assert terms["Welcome to Lumo"] == [("Lumo", "Lumo")]
    assert terms["Use Quick Share"] == [("Quick Share", "Quick Share")]
    assert terms['Choose "Save all" now'] == [("Save all", "mine")]


def test_a_new_term_redoes_only_our_own_text_that_lacks_it(sent):
    configure()
    write("en.json", a="Open board", b="Close board", c="Other")
    write("de.json", b="mine")
    sync()
    sent.clear()
    Path("terms.csv").write_text("en,de\nboard,Tafel\n")
    configure(top='glossary = "terms.csv"')
    sync()
    assert [segment.text for segment, _ in sent] == ["Open board"] and read()["b"] == "mine"


@pytest.mark.parametrize(
    ("strings", "key", "expected"),
    [
        ({"a": "Sat", "b": "Sun", "c": "Mon"}, "b", "So"),
        ({"a": "Moon", "b": "Sun", "c": "Stars"}, "b", "SUN"),
        ({"a": "April", "b": "May", "c": "June"}, "b", "Mai"),
        ({"a": "Must", "b": "May", "c": "Cannot"}, "b", "MAY"),
        ({"a": "Français", "b": "English", "c": "Español"}, "b", "English"),
        ({"a": "French", "b": "English", "c": "Spanish"}, "b", "Englisch"),
        ({"save": "Ctrl+S", "other": "Text"}, "save", "Ctrl+S"),
    ],
)
def test_closed_vocabularies_come_from_data(sent, strings, key, expected):
    configure()
    write("en.json", **strings)
    sync()
    assert read()[key] == expected


def test_a_name_that_a_translator_left_in_english_stays(sent):
    configure()
    write("en.json", a="The Night Walkers", b="Open")
    write("de.json", a="The Night Walkers", b="mine")
    sync()
    assert read()["a"] == "The Night Walkers"


def test_swiss_german_has_no_sharp_s(translator):
    assert [translator.translate("Close", to=to).text for to in ("de", "de-CH")] == ["Schließen", "Schliessen"]
