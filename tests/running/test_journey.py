"""The journey and its reasons to search again, with no model: each result is written by hand."""

from collections import Counter

import pytest

from phrasewright import InputError, Link, Segment, Translation
from phrasewright.running import borrowing, retries
from phrasewright.running.confidence import confidence, evidence
from phrasewright.running.journey import searched
from phrasewright.running.models.router import FixedModels, find_route
from phrasewright.running.searches import together
from phrasewright.search.result import Result
from phrasewright.search.rules import AXIOM, Item
from phrasewright.search.settings import Settings
from phrasewright.search.source import Option
from phrasewright.text.direction import Directions
from phrasewright.text.encode.segment import prepare
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request


@pytest.fixture
def sentence_of(default_bundle):
    """Only the bundle's tokenizer is used."""
    direction = Directions(default_bundle).get("en", "de")

    def sentence_of(text, *terms):
        return prepare(Segment(text), [Glossary(terms)], Lexer(direction.source.carries), direction).sentences[0]

    return sentence_of


def written(sentence, text, cost=0.1, by_rule=False):
    """A word such as `Tür@2` is the forced option for position 2."""
    items = [AXIOM]
    for word, _, position in (each.partition("@") for each in text.split()):
        tokens = tuple(sentence.direction.target.encode(word))
        option = Option(1 << int(position) if position else 0, tokens, f" {word}", "forced" if position else "model")
        items.append(Item(0, (), items[-1].score - cost, (), items[-1], option))
    return Result(items[1:], items[-1].score, by_rule, length=len(items))


@pytest.mark.parametrize(
    ("reason", "source", "terms", "bad", "good"),
    [
        (retries.forbidden_term, "a door", [("door", "Tor", "forbidden")], "ein Tor", "eine Tür"),
        (retries.wrong_address, "you may go", [], "du darfst gehen", "Sie dürfen gehen"),
        (retries.lost_number, "wait 5 days", [], "6 Tage warten", "5 Tage warten"),
        (retries.lost_bracket, "files ({n})", [], "Dateien {n}@2", "Dateien ( {n}@2 )"),
        (retries.echo, "open the door", [], "open the door", "Tür öffnen"),
    ],
)
def test_a_reason_finds_its_fault_and_only_that(sentence_of, reason, source, terms, bad, good):
    sentence = sentence_of(source, *terms)
    assert retries.next_try(sentence, written(sentence, bad), Counter())[1] == reason(sentence, written(sentence, bad))
    assert retries.next_try(sentence, written(sentence, good), Counter()) is None


def test_an_unlikely_term_is_shown_to_the_encoder(sentence_of):
    sentence = sentence_of("another door", ("door", "Luke"))
    assert retries.unlikely_term(sentence, written(sentence, "eine Luke@1")) is None
    assert retries.unlikely_term(sentence, written(sentence, "ein Luke@1", cost=5)).shown_as_target == {
        sentence.symbols[1]
    }


def feed(journey, *results):
    """The searches that it asked for. It must end with the last result."""
    asked = next(journey)
    for result in results[:-1]:
        asked += journey.send(result)
    with pytest.raises(StopIteration):
        journey.send(results[-1])
    return asked


def test_a_fault_is_tried_only_so_often_and_a_hopeless_gamble_is_dropped(sentence_of):
    sentence = sentence_of("open the door")
    copied = written(sentence, "open the door", by_rule=True)
    asked = feed(searched(sentence, None, Settings()), [copied], [copied], [written(sentence, "Unsinn", cost=50)])
    assert [search.settings == Settings() for search in asked] == [True, False, False]
    assert asked[2].source.ids != asked[0].source.ids and sentence.result is copied


def test_sentences_share_their_first_searches_and_end_apart(sentence_of):
    first, second = sentence_of("a door"), sentence_of("a cat")
    door, cat = written(first, "eine Tür"), written(second, "eine Katze")
    both = together(searched(each, None, Settings()) for each in (first, second))
    assert len(feed(both, [door, written(second, "eine", by_rule=True)], [cat])) == 3
    assert (first.result, second.result) == (door, cat)


def test_only_words_whose_sources_remain_may_be_borrowed():
    known, example = "Delete all old tracks", "Alle alten Titel löschen"
    spans = [((7, 10), (0, 4)), ((11, 14), (5, 10)), ((15, 21), (11, 16)), ((0, 6), (17, 24))]
    echo = Translation(example, 0, tuple(Link(*each, "phrase") for each in spans), ())
    unsupported = borrowing.unsupported_words(example, known, echo, borrowing.words_gone(known, "Delete the new track"))
    assert unsupported == {"alle", "alten"} and borrowing.without(example, unsupported) == "Titel löschen"
    assert borrowing.borrows("Alle neuen Titel löschen", unsupported)
    assert not borrowing.borrows("Neuen Titel löschen", unsupported)


def test_confidence_falls_with_cost_and_with_omissions(sentence_of):
    sentence = sentence_of("a door")

    def sure(cost, kind):
        sentence.result = written(sentence, "eine Tür", cost)
        translation = Translation("eine Tür", 0, (Link((0, 6), (0, 8) if kind == "phrase" else None, kind),), ())
        return confidence(evidence([sentence], ["a door"], [translation]), sentence.direction.confidence)

    assert 1 > sure(0.05, "phrase") > sure(2, "phrase") > 0 and sure(0.05, "phrase") != sure(0.05, "omission")
    assert confidence([1.0], [1e9]) < 1 and confidence([1.0], [-1e9]) > 0


def test_the_router_takes_the_best_fit_and_goes_through_english(tiny_bundle):
    def model(source, target):
        pair = tiny_bundle.manifest.languages[0].model_copy(update={"source": source, "target": target})
        return type(tiny_bundle)(tiny_bundle.folder, tiny_bundle.manifest.model_copy(update={"languages": [pair]}))

    pairs = {"any": ("en", "und"), "portugal": ("en", "pt-PT"), "brazil": ("en", "pt-BR"), "french": ("fr", "en")}
    models = FixedModels({name: model(*pair) for name, pair in pairs.items()})
    assert [stop.name for stop in find_route(models, Request("pt-BR", "en"))] == ["brazil"]
    assert [stop.name for stop in find_route(models, Request("pt-PT", "fr"))] == ["french", "portugal"]
    with pytest.raises(InputError, match="no model translates from 'it' to 'pt'"):
        find_route(models, Request("pt", "it"))
