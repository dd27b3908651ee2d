"""What the shipped weights have learned. None of these strings is from a development set."""

import subprocess
import sys

import pytest

from phrasewright import Segment
from phrasewright.language.address import address_of

ADDRESSING = [
    "Please enter your name.",
    "Do you want to delete this photo?",
    "You can change your picture later.",
    "Check your connection and try again.",
    "Your order has been sent.",
    "Make sure that you have saved your work.",
]


def texts(translator, sources, **options):
    return [each.text for each in translator.translate_many(sources, **options)]


def test_labels_have_their_sense_in_software(translator):
    assert texts(translator, ["Cancel", "Account", "Off"], to="de") == ["Abbrechen", "Konto", "Aus"]
    assert texts(translator, ["Cancel", "Account", "Settings"], to="fr") == ["Annuler", "Compte", "Paramètres"]
    assert texts(translator, ["Account", "Settings"], to="ro") == ["Cont", "Setări"]


@pytest.mark.parametrize("to", ["de", "fr"])
@pytest.mark.parametrize("formality", ["", "formal", "informal"])
def test_the_reader_is_addressed_as_asked(translator, to, formality):
    results = texts(translator, [Segment(source, formality=formality) for source in ADDRESSING], to=to)
    forms = [address_of(source, text, to) for source, text in zip(ADDRESSING, results, strict=True)]
    assert forms == [formality or "formal"] * len(ADDRESSING), results


def test_an_acronym_does_not_put_a_label_into_capitals(translator):
    assert texts(translator, ["Example.org URL", "OPEN URL"], to="fr") == ["URL de Example.org", "OUVRIR L'URL"]


def test_a_pronoun_of_the_other_form_is_avoided(translator):
    """By itself, the model writes "deinen" here."""
    text = translator.translate("Share with your friends", to="de").text
    assert "Freunden" in text
    assert "dein" not in text


def test_a_question_with_no_you_is_formal_too(translator):
    results = texts(translator, ["Need help?", "Want to continue?"], to="de")
    assert [address_of("", text, "de") for text in results] == ["formal", "formal"], results


@pytest.mark.parametrize("options", ["--to de --formality informal", "--to de-informal", "--to de@informal"])
def test_each_way_to_ask_for_du(default_bundle, options):
    command = [sys.executable, "-m", "phrasewright", "translate", *options.split()]
    assert b"du dein Foto" in subprocess.check_output(command, input=b"Do you want to delete your photo?\n")


@pytest.mark.parametrize(("source", "words"), [("Show track", ("Titel", "Spur")), ("Add tag", ("Schlagwort", "Tag"))])
def test_an_example_decides_between_senses(translator, source, words):
    for word in words:
        assert word in translator.translate(Segment(source, example=f"{word} entfernen"), to="de").text


def test_letters_that_t5_lacks_are_written(translator):
    assert texts(translator, ["Open", "Changes"], to="de") == ["Öffnen", "Änderungen"]


def test_an_emoji_code_is_kept(translator):
    for to in ("de", "fr"):
        assert ":smile:" in translator.translate("Thank you :smile: and see you soon", to=to).text


def test_french_marks_keep_to_their_words(translator):
    sources = ["Name:", "Delete “%s”?", Segment("<b>Name</b>: the title", "html")]
    label, question, tagged = texts(translator, sources, to="fr")
    assert label == "Nom\u00a0:"
    assert question.endswith(" «\u00a0%s\u00a0»\u00a0?")
    assert tagged.startswith("<b>Nom</b>\u00a0: ")


def test_an_article_agrees_with_an_unexpected_term(translator):
    [text] = texts(translator, [Segment("The window is open.", terms=[("window", "Ansicht")])], to="de")
    assert text.startswith("Die Ansicht")


def test_letters_that_the_vocabulary_lacks(translator):
    [text] = texts(translator, ["Ms Núñez said that Austria needs more doctors."], to="de")
    assert all(word in text for word in ("Núñez", "Österreich", "Ärzte"))


def test_labels_keep_their_case(translator):
    assert texts(translator, ["Your account", "NEW WINDOW…"], to="de") == ["Ihr Konto", "NEUES FENSTER…"]


def test_a_term_with_two_targets_gets_the_one_that_fits(translator):
    terms = [("bank", "Bank"), ("bank", "Ufer")]
    sources = ["The bank raised its interest rates.", "We walked along the bank of the river."]
    money, river = texts(translator, [Segment(source, terms=terms) for source in sources], to="de")
    assert "Bank" in money and "ufer" in river.lower()
