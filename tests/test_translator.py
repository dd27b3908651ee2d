"""The default model on real text. int8 wording differs between processors, so only key words are asserted."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from checks import assert_aligned, linked
from phrasewright import InputError, Segment

EXAMPLE = "Yesterday we restarted the <b>old computer</b> in {room}."
TEXTS = [
    "Save",
    "The committee will meet again next week to discuss the remaining amendments to the budget.",
    "%1$s shared %2$d photos with you.",
    "She opened the <b>small wooden box</b>, took out a letter and read it twice before she answered.",
    "Prices rose sharply last year. Nobody knows why. The government has promised an inquiry.",
    "Are you sure?",
    "If the connection fails, the client waits for a few seconds and then tries another server from the list, "
    "until it either succeeds or has tried all of them at least once.",
]


def german(translator, text, markup="text", terms=()):
    result = translator.translate(Segment(text, markup, terms), to="de")
    assert_aligned(text, result)
    assert not result.warnings
    return result.text


@pytest.mark.parametrize("markup", ["text", "html", "xml"])
def test_the_readme_example(translator, markup):
    result = translator.translate(Segment(EXAMPLE, markup, [("computer", "Rechner")]), to="de-DE")
    assert re.fullmatch(r"Gestern .* <b>alten Rechner</b> .*\{room\}.*\.", result.text)
    assert_aligned(EXAMPLE, result)
    links = linked(EXAMPLE, result)
    assert (links["Yesterday"], links["old"], links["computer"]) == ("Gestern", "alten", "Rechner")
    assert "start" in links["restarted"]


def test_a_translation_does_not_depend_on_its_neighbours(translator):
    alone = [translator.translate(text, to="de") for text in TEXTS]
    assert list(translator.translate_many(TEXTS, to="de")) == alone
    with ThreadPoolExecutor(8) as pool:
        others = pool.map(lambda text: translator.translate(text, to="fr", beam=8), TEXTS)
        assert list(pool.map(lambda text: translator.translate(text, to="de"), TEXTS)) == alone
        assert len(list(others)) == len(TEXTS)


def test_tags_move_with_their_words(translator):
    output = german(translator, "We have <b>sold</b> the <i>red car</i>.", "html")
    assert re.search(r"<i>rote \w+</i> <b>verkauft</b>", output)


def test_a_variable_code_moves_like_a_word(translator):
    assert re.search(r'<x id="1"/> .*informiert\.$', german(translator, 'We have already informed <x id="1"/>.', "xml"))


def test_repetitive_input_does_not_run_away(translator):
    text = "knock " * 9
    assert len(german(translator, text)) <= 3 * len(text)


@pytest.mark.parametrize(("language", "word"), [("fr", "maison"), ("ro_RO", "Casa")])
def test_other_languages(translator, language, word):
    result = translator.translate(Segment("The <b>house</b> belongs to {owner}.", "html"), to=language)
    assert f"<b>{word}</b>" in result.text
    assert "{owner}" in result.text


def test_one_bad_segment_fails_alone(translator):
    results = list(translator.translate_many(["Yes", Segment("<b>", "xml"), "No"], to="de"))
    assert [type(result) is InputError for result in results] == [False, True, False]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"to": "xx"}, "cannot translate to 'xx'; it offers en to de"),
        ({"to": "de", "source": "fr"}, "from 'fr' to 'de'"),
        ({"to": "de", "beam": 0}, "beam must be from 1 to 32"),
        ({"to": "de", "options": "table"}, "need a phrase table"),
    ],
)
def test_bad_arguments(translator, arguments, message):
    with pytest.raises(InputError, match=message):
        translator.translate("Hello", **arguments)
