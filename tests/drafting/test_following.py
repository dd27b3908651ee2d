"""A segment's own draft, with the real model. The drafts' wording is one that the model would not choose."""

import pytest

from phrasewright import Segment


def drafted(translator, text, draft, to="de", **fields):
    return translator.translate(Segment(text, draft=draft, **fields), to=to)


@pytest.mark.parametrize(
    ("text", "draft", "fields"),
    [
        ("Open the <b>file</b>, {name}.", "Mach die <b>Datei</b> auf,\xa0{name}.", {"markup": "html"}),
        ("Ask Lukasz about the price. Then wait.", "Frag Łukasz nach dem Preis und warte dann.", {}),
        ("Two boards", "Zwei Pinnwände", {"terms": [("board", "Pinnwand")]}),
        (
            "You have {n, plural, one {# file} other {# files}}",
            "Du hast {n, plural, one {# Datei} other {# Dateien}}",
            {},
        ),
    ],
)
def test_a_sound_draft_is_kept_with_its_alignment(translator, text, draft, fields):
    result = drafted(translator, text, draft, **fields)
    assert (result.text, result.draft, result.confidence) == (draft, "kept", None)
    linked = [
        (text[slice(*link.source)], draft[slice(*link.target)])
        for link in result.alignment
        if link.source and link.target
    ]
    assert {("file", "Datei"), ("price", "Preis"), ("boards", "Pinnwände")} & set(linked)


@pytest.mark.parametrize(
    ("text", "draft", "expected", "fields"),
    [
        (
            "Open the <b>file</b> now.",
            "Mach jetzt die Datei auf.",
            "Mach jetzt die <b>Datei</b> auf.",
            {"markup": "html"},
        ),
        ("Open the <b>file</b>.", "Mach die <b>Datei auf.", "Mach die <b>Datei</b> auf.", {"markup": "xml"}),
        ("Hello {name}, welcome!", "Servus {Name}, willkommen!", "Servus {name}, willkommen!", {}),
        ("We found %d files.", "Wir haben Dateien entdeckt.", "Wir haben %d Dateien entdeckt.", {}),
        (
            "Open the door now.",
            "Mach jetzt die Tür auf.",
            "Mach jetzt die Pforte auf.",
            {"terms": [("door", "Pforte")]},
        ),
        ("Ask <b>Lukasz</b> today.", "Frag heute Łukasz.", "Frag heute <b>Łukasz</b>.", {"markup": "html"}),
    ],
)
def test_one_that_lacks_something_departs_only_there(translator, text, draft, expected, fields):
    result = drafted(translator, text, draft, **fields)
    assert (result.text, result.draft) == (expected, "repaired") and result.draft_reason


def test_a_draft_brings_no_tag_of_its_own(translator):
    assert (
        "<" not in drafted(translator, "Open the file.", "Öffne <img src=x onerror=a()> die Datei.", markup="html").text
    )


@pytest.mark.parametrize(
    ("draft", "reason"),
    [
        ("Here is the translation: Das Fenster wurde geschlossen.", "chatter"),
        ("I'm sorry, but I can't help with that.", "not in German"),
        ("The window has been closed.", "echo"),
        ("La ventana ha sido cerrada.", "not in German"),
        ("Окно было закрыто.", "not in German"),
    ],
)
def test_what_is_no_translation_is_dropped(translator, draft, reason):
    own = translator.translate("The window has been closed.", to="de")
    result = drafted(translator, "The window has been closed.", draft)
    assert (result.text, result.draft) == (own.text, "dropped") and reason in result.draft_reason
    assert result.confidence is not None
