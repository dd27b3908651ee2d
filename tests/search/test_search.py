import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from fakes import FakeEngine, random_model, search
from phrasewright.search.beam import Beam
from phrasewright.search.phrases import Phrase, read_target
from phrasewright.search.rules import AXIOM, is_goal, pop, push, translate
from phrasewright.search.settings import Settings
from phrasewright.search.source import Option, Source, Symbol
from phrasewright.search.vocabulary import Vocabulary

START, END = 0, 1
TABLE_ONLY = Settings(model_options=False, table_options=True)
UNPRUNED = {
    "beam": 10_000,
    "margin": math.inf,
    "reserve_margin": math.inf,
    "item_margin": math.inf,
    "table_link_weight": 0,
}


def vocabulary_of(*words):
    return Vocabulary(["", "", *(f"▁{word}" for word in words)], START, END)


def option(vocabulary, positions, text, origin="table"):
    tokens = tuple(vocabulary.pieces.index(f"▁{word}") for word in text.split())
    return Option(sum(1 << position for position in positions), tokens, f" {text}", origin, strength=1.0)


def source_of(text, table=(), forced=None, chains=None):
    symbols, count = [], 0
    for position, word in enumerate(text.split()):
        chain = (chains or {}).get(position, 0)
        if word.startswith("<"):
            symbols.append(Symbol("close" if word[1] == "/" else "open", word, chains=chain))
        else:
            symbols.append(Symbol("word", word, range(count, count + 1), (forced or {}).get(position, ()), chain))
            count += 1
    return Source(list(range(2, count + 2)), symbols, table)


def written(source, result):
    target = read_target(source, result.derivation, 0.2)
    return " ".join(part.text.strip() if isinstance(part, Phrase) else source.symbols[part].text for part in target)


def preferring(vocabulary, text):
    tokens = (*option(vocabulary, [], text).tokens, END)

    def model(source, prefix):
        scores = np.full(len(vocabulary.pieces), -8.0)
        if prefix == tokens[: len(prefix)]:
            scores[tokens[len(prefix)]] = -0.1
        return scores, np.full((2, len(source)), 1 / len(source))

    return model


@pytest.fixture
def figure_4():
    vocabulary = vocabulary_of("meiguo", "de", "shiren", "ailunpo", "aidejia", "shi")
    entries = [([1], "meiguo"), ([], "de"), ([2], "shiren"), ([2], "shi"), ([4, 5, 6], "ailunpo"), ([4], "aidejia")]
    table = [option(vocabulary, *entry) for entry in entries]
    return vocabulary, source_of("<c1> American poet <c2> Edgar Allan Poe </c2> </c1>", table)


def test_figure_4_comes_out_rule_by_rule(figure_4):
    vocabulary, source = figure_4
    engine = FakeEngine(preferring(vocabulary, "meiguo de shiren ailunpo"))
    (result,) = search(engine, Beam(source, vocabulary, TABLE_ONLY))
    steps, translation = [], ""
    for item in result.derivation:
        rule = "Translate" if item.option else "Pop" if item.tag is None else "Push"
        translation += item.option.text if rule == "Translate" else ""
        stack = "".join(source.symbols[tag].text for tag in item.stack)
        steps.append((rule, f"{item.coverage:09b}"[::-1], stack, translation.strip()))
    assert steps == [
        ("Push", "100000000", "<c1>", ""),
        ("Translate", "110000000", "<c1>", "meiguo"),
        ("Translate", "110000000", "<c1>", "meiguo de"),
        ("Translate", "111000000", "<c1>", "meiguo de shiren"),
        ("Push", "111100000", "<c1><c2>", "meiguo de shiren"),
        ("Translate", "111111100", "<c1><c2>", "meiguo de shiren ailunpo"),
        ("Push", "111111110", "<c1><c2></c2>", "meiguo de shiren ailunpo"),
        ("Pop", "111111110", "<c1>", "meiguo de shiren ailunpo"),
        ("Push", "111111111", "<c1></c1>", "meiguo de shiren ailunpo"),
        ("Pop", "111111111", "", "meiguo de shiren ailunpo"),
    ]
    assert is_goal(source, result.derivation[-1])


def test_rules_refuse_what_the_paper_forbids(figure_4):
    _, source = figure_4
    american, poe = source.table_options()[0], source.table_options()[4]
    assert translate(source, AXIOM, american, 0) is None  # its tag is not open
    assert push(source, AXIOM, 3) is None  # nor is this tag's parent
    inside = push(source, AXIOM, 0)
    assert translate(source, inside, poe, 0) is None  # c1 is not its innermost tag
    assert translate(source, translate(source, inside, american, 0), american, 0) is None
    assert push(source, inside, 8) is None  # words are uncovered
    assert pop(source, push(source, inside, 3)) is None


def test_table_options_across_a_tag_or_over_a_forced_word_are_dropped():
    vocabulary = vocabulary_of("x")
    table = [option(vocabulary, positions, "x") for positions in ([0, 2], [4, 5], [4], [2])]
    source = source_of("a <b> c </b> d e", table, {5: [option(vocabulary, [5], "x", "forced")]})
    assert source.table_options() == table[2:]


def best_by_enumeration(model, ids, words, options, omission, settings, max_length):
    """Try every sequence of options. `words` says of each position whether it is in the one tag, and forced."""
    best = -math.inf
    for count in range(1, max_length):
        for sequence in itertools.product(options, repeat=count):
            tokens = [token for entry in sequence for token in entry.tokens]
            covered = [position for entry in sequence for position in words if entry.covers >> position & 1]
            in_tag = [words[entry.covers.bit_length() - 1][0] for entry in sequence if entry.covers]
            omitted = set(words) - set(covered)
            if len(tokens) >= max_length or len(covered) > len(set(covered)) or any(words[p][1] for p in omitted):
                continue
            if sum(inside for inside, _ in itertools.groupby(in_tag)) != 1:
                continue
            score = sum(model(ids, tuple(tokens[:place]))[0][token] for place, token in enumerate([*tokens, END]))
            score += settings.omission_weight * sum(math.log(omission[position]) for position in omitted)
            best = max(best, score / (len(tokens) + 1) ** settings.length_penalty)
    return best


@pytest.mark.parametrize("seed", range(8))
def test_wide_beam_finds_what_enumeration_finds(seed):
    vocabulary = vocabulary_of("p", "q", "r", "s")
    entries = [([0], "p"), ([0], "q r"), ([2], "q"), ([3], "r"), ([2, 3], "s p"), ([], "s")]
    table = [option(vocabulary, *entry) for entry in entries]
    forced = [option(vocabulary, [5], "r p", "forced"), option(vocabulary, [5], "q", "forced")]
    source = source_of("a <b> c d </b> e", table, {5: forced})
    model, empty = random_model(6, seed), np.random.default_rng(seed).uniform(0.001, 0.3, 4)
    settings = replace(TABLE_ONLY, **UNPRUNED, items_per_row=None, forced_discount=1.0, unplaced_price=1e3)
    (result,) = search(FakeEngine(model, lambda ids: empty), Beam(source, vocabulary, settings, max_length=6))

    words = {0: (False, False), 2: (True, False), 3: (True, False), 5: (False, True)}
    omission = dict(zip(words, empty, strict=True))
    expected = best_by_enumeration(model, tuple(source.ids), words, table + forced, omission, settings, 6)
    length = sum(len(item.option.tokens) for item in result.derivation if item.option) + 1
    assert settings.normalized(result.score, length) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_wide_beam_over_the_models_own_words_finds_what_enumeration_finds(seed):
    vocabulary, source, model = vocabulary_of("p", "q", "r"), source_of("a b c"), random_model(5, seed)
    settings = Settings(**UNPRUNED, items_per_row=None)
    (result,) = search(FakeEngine(model), Beam(source, vocabulary, settings, max_length=5))

    def score(tokens):
        replies = [model((2, 3, 4), tokens[:place]) for place in range(len(tokens) + 1)]
        total = sum(scores[token] for (scores, _), token in zip(replies, [*tokens, END], strict=True))
        covered = np.max([attention[0] for _, attention in replies[1:]], axis=0) >= settings.link_threshold
        total += settings.omission_weight * math.log(0.3) * (~covered).sum()
        return total / (len(tokens) + 1) ** settings.length_penalty

    best = max((tokens for n in range(1, 5) for tokens in itertools.product((2, 3, 4), repeat=n)), key=score)
    assert written(source, result) == vocabulary.text(best).strip()


def test_a_table_option_wins_a_close_call_against_the_models_own_word():
    vocabulary = vocabulary_of("usual", "ours")
    source = source_of("word", [option(vocabulary, [0], "ours")])

    def model(ids, prefix):
        return np.array([-9, 0, -9, -9] if prefix else [-9, -9, -0.6, -0.9]), np.ones((2, 1))

    plain, both = (Beam(source, vocabulary, Settings(table_options=table)) for table in (False, True))
    assert [written(source, result) for result in search(FakeEngine(model), plain, both)] == ["usual", "ours"]


def test_chained_words_keep_their_order_against_the_model():
    vocabulary = vocabulary_of("one", "two")
    forced = {0: [option(vocabulary, [0], "one", "forced")], 2: [option(vocabulary, [2], "two", "forced")]}
    engine = FakeEngine(preferring(vocabulary, "two one"))
    for chains, expected in (({}, "<b> two </b> one"), ({0: 1, 2: 1}, "one <b> two </b>")):
        source = source_of("a <b> c </b>", forced=forced, chains=chains)
        assert written(source, *search(engine, Beam(source, vocabulary, TABLE_ONLY))) == expected


def test_a_search_that_cannot_complete_is_finished_by_rule():
    vocabulary = vocabulary_of("p", "q")
    source = source_of("a <b> c </b> d", [option(vocabulary, [0], "p")], {4: [option(vocabulary, [4], "q", "forced")]})
    (result,) = search(FakeEngine(preferring(vocabulary, "p q")), Beam(source, vocabulary, TABLE_ONLY))
    assert result.finished_by_rule
    assert is_goal(source, result.derivation[-1])
    assert written(source, result) == "p q <b> c </b>"


def test_sentences_share_steps_and_no_beam_exceeds_its_rows():
    vocabulary = vocabulary_of(*"pqrstuvw")
    sources = [source_of(text) for text in ("a b", "a <b> c </b> d", "a b c d e")]
    settings, model = Settings(beam=3, margin=9), random_model(10, end_bias=1)
    alone = [search(FakeEngine(model), Beam(source, vocabulary, settings))[0] for source in sources]
    engine = FakeEngine(model)
    together = search(engine, *(Beam(source, vocabulary, settings) for source in sources))

    def steps(result):
        return [(item.coverage, item.stack, item.score, item.option and item.option.text) for item in result.derivation]

    assert list(map(steps, together)) == list(map(steps, alone))
    assert engine.requests[1].row_counts.tolist() == [3, 3, 3]
    assert max(request.row_counts.max() for request in engine.requests) == 3


def test_a_row_that_has_met_a_better_one_is_dropped_and_the_result_stays():
    vocabulary = vocabulary_of(*"pqrstuvwx")
    tokens = (*option(vocabulary, [], "p r s t u v w x").tokens, END)
    (synonym,) = option(vocabulary, [], "q").tokens

    def model(source, prefix):
        scores = np.full(len(vocabulary.pieces), -8.0)
        scores[tokens[min(len(prefix), len(tokens) - 1)]] = -0.1
        if not prefix:
            scores[synonym] = -0.3
        return scores, np.full((2, len(source)), 1 / len(source))

    def rows_and_text(merges_rows):
        source, rows = source_of("a b c d e f"), []
        engine = FakeEngine(lambda *asked: rows.append(asked) or model(*asked))
        (result,) = search(engine, Beam(source, vocabulary, Settings(merges_rows=merges_rows)))
        return sum(synonym in prefix for _, prefix in rows), written(source, result)

    assert rows_and_text(False) == (8, "p r s t u v w x")
    assert rows_and_text(True) == (3, "p r s t u v w x")
