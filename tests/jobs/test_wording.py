"""The project's own words: its memory, names, closed vocabularies and length limits."""

from pathlib import Path

import pytest

from phrasewright import Hint, Segment
from phrasewright.jobs.wording.choices import Choices
from phrasewright.jobs.wording.nouns import mentions_in
from syncing import configure, read, sync, write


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


def test_peoples_word_for_a_term_goes_before_the_models(default_bundle, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    configure()
    theirs = {
        "Mute the volume": "Lautstärke stummschalten",
        "Show the volume": "Lautstärke anzeigen",
        "Maximum volume": "Höchste Lautstärke",
        "The volume is too high": "Die Lautstärke ist zu hoch",
    }
    write("en.json", **{text: text for text in theirs}, new="Select a volume")
    write("de.json", **theirs)
    assert sync() == 0 and "Lautstärke" in read()["new"]


def test_a_recurring_noun_gets_one_word_and_keeps_it(default_bundle, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    configure()
    texts = ["Delete episode", "New episodes", "Share the episode", "The episode was saved", "episodes", "next episode"]
    source = {f"k{number}": text for number, text in enumerate(texts)}
    write("en.json", **source)
    assert sync() == 0 and all("Episode" in text for text in read().values())
    assert "episode = Episode (6)" in capsys.readouterr().out
    write("en.json", **source, later="Keep episodes when they are marked favorite")
    assert sync() == 0 and "Episoden" in read()["later"]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Export the timer", ["timer"]),
        ("You can export it", []),
        ("The export failed", ["export", "failed"]),
        ("Stop all sleep timers", ["sleep timer", "sleep", "timer"]),
        ("Open {name} at /tmp/files", []),
    ],
)
def test_only_nouns_and_participles_are_terms(text, terms):
    assert [each.term for each in mentions_in(text)] == terms


def test_a_word_with_two_senses_is_not_chosen():
    pairs = [
        ("Press a key", "Eine Taste drücken"),
        ("Hold the key", "Die Taste halten"),
        ("Import a key", "Einen Schlüssel importieren"),
        ("The key has expired", "Der Schlüssel ist abgelaufen"),
    ]
    assert Choices(pairs, [], ("en", "de")).of("key") is None
    more = [("Delete the key", "Den Schlüssel löschen"), *pairs[2:]]
    assert Choices(more, [], ("en", "de")).of("key").word == "Schlüssel"


@pytest.mark.parametrize(
    ("source", "to", "has", "lacks"),
    [
        ("{n, plural, one {# file was deleted} other {# files were deleted}}", "fr", "# fichiers", "# les"),
        ("Name (A → Z)", "de", "(A → Z)", "(A)"),
        ("Copyright 2020-2022 Jane Doe", "de", "2020-2022", "2020 2022"),
        ('"Muted - {Name}"', "de", "{Name}", "Muted"),
        ("(%s left)", "de", "%s", "links"),
        ("%d left", "fr", "%d", "gauche"),
    ],
)
def test_signs_and_amounts(translator, source, to, has, lacks):
    text = translator.translate(source, to=to).text
    assert has in text and lacks not in text


def test_the_build_file_names_the_application(sent):
    configure()
    Path("meson.build").write_text("project('pillow')\n")
    write("en.json", a="Pillow", b="About Pillow")
    sync()
    assert ("Pillow", "Pillow", "exact") in next(each.terms for each, _ in sent if each.text == "About Pillow")
