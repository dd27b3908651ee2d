"""Message syntaxes: what is kept, what is checked, and what each framework's own parser makes of the result."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import docutils.core
import pytest

from checking import mismatch
from checks import assert_aligned, linked
from fakes import FakeEngine, random_model, translator_on
from phrasewright import InputError, Link, Segment, Translation
from phrasewright.text.messages.registry import SYNTAXES, evident_syntax, syntax_named
from servers import needs_node
from shouting import shout, through_syntax


def shouted(text, syntax="", to="de", markup="text"):
    result = shout(Segment(text, markup, syntax=syntax), to)
    assert not isinstance(result, InputError), result
    return result.text


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("&Close Database", "Close Database"),
        ("Sa&ve As...", "Save As..."),
        ("Lock &All Files:", "Lock All Files:"),
        *((text, text) for text in ("R&D", "Terms & Conditions", "Pass &value to it.", "Cut&paste &Copy", "a&b")),
    ],
)
def test_with_no_syntax_only_a_label_has_an_accelerator(text, read):
    def change(branch):
        assert branch.text == read
        return Translation(branch.text, 0, (), ())

    assert through_syntax(Segment(text), change).text.count("&") == text.count("&")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "{1} has {0,choice,0#no files|1#a file|1<{0} files} left.",
            "{0,choice,0#{1} HAS NO FILES LEFT.|1#{1} HAS A FILE LEFT.|1<{1} HAS {0} FILES LEFT.}",
        ),
        ("it''s {0} file{0,choice,1#|1<s}", "{0,choice,1#IT’S {0} FILE|1<IT’S {0} FILES}"),
        ("no. #{1}: {0,choice,0#none|1#one}", "NO. #{1}: {0,choice,0#NONE|1#ONE}"),
        ("{0,choice,0#a|1#b} or {1,choice,0#c|1#d}", "{0,choice,0#A|1#B} OR {1,choice,0#C|1#D}"),
    ],
)
def test_a_sentence_moves_into_its_java_choice_if_it_means_the_same_there(text, expected):
    assert shouted(text, "java") == expected
    assert not mismatch(syntax_named("java"), text, expected, "text")


def with_words(text, syntax, words, to="ja"):
    """The model writes `words` in place of an X."""

    def change(branch):
        start = branch.text.find("X")
        links = (Link((start, start + 1), (start, start + len(words)), "phrase"),) * (start >= 0)
        return Translation(branch.text.replace("X", words), 0, links, ())

    return through_syntax(Segment(text, syntax=syntax), change, to)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "ro",
            " {who} has {n, plural, =0 {none} one {# file} other {# files}}.",
            " {n, plural, =0 {{who} HAS NONE.} one {{who} HAS # FILE.} few {{who} HAS # FILES.} other "
            "{{who} HAS # FILES.}}",
        ),
        ("ja", "{n,plural,offset:1 one{a} other{# '{'b'}'}}", "{n,plural,offset:1 other {# '{'B'}'}}"),
        ("fr", "{n, selectordinal, two {#nd} other {#th}}", "{n, selectordinal, one {#er} other {#e}}"),
        ("ro", "{n, selectordinal, other {#th}}", "{n, selectordinal, one {#-ul} other {al #-lea}}"),
        ("ja", "##1 &#38; {n, plural, =-1 {a} other {b}}", "{n, plural, =-1 {'##'1 &#38; A} other {'##'1 &#38; B}}"),
        ("ru", "{n, plural, one {a} other {b}}", "{n, plural, one {B} few {B} many {B} other {B}}"),
        (
            "ja",
            "{n, plural, other {#}} {g, select, f {her} other {it''s}}",
            "{n, plural, other {{g, select, f {{n, number} HER} other {{n, number} IT''S}}}}",
        ),
        (
            "ja",
            "{n, plural, offset:1 other {# more}} {g, select, other {came}}",
            "{n, plural, offset:1 other {# MORE {g, select, other {CAME}}}}",
        ),
    ],
)
def test_icu_branches_become_sentences_in_the_targets_categories(language, text, expected):
    assert shouted(text, to=language) == expected


@pytest.mark.parametrize(
    ("syntax", "to", "text", "expected"),
    [
        (
            "flutter",
            "de",
            "{n, plural, zero{no {a}} =1{a} other{b's}}",
            "{n, plural, zero {NO {a}} =1 {A} other {B'S}}",
        ),
        ("angular", "de", "{VAR_SELECT, select, in use {a} other {b}}", "{VAR_SELECT, select, in use {A} other {B}}"),
        ("laravel", "ro", "a cat|:count cats", "A CAT|:count CATS|:count CATS"),
        ("laravel", "ro", "{0} none|[1,*] :count", "{0} NONE|[1,*] :count"),
        ("symfony", "ro", "home | %name%", "HOME | %name%"),
        ("vue", "ro", "no cat | {n} cats @.lower:a.b", "NO CAT | {n} CATS @.lower:a.b"),
        ("c", "de", "%dmin of %<PRIu64>", "%dMIN OF %<PRIu64>"),
        ("drupal", "de", "see !link and @a-name", "SEE !link AND @a-name"),
        ("wordpress", "de", "[box]a[/box] [gallery]", "[box]A[/box] [gallery]"),
        ("rst", "de", "see name_ and `a b <url>`_::", "SEE name_ AND `A B <url>`_::"),
        ("interface", "de", "e&xit [unsaved] <empty>", "E&XIT [UNSAVED] <EMPTY>"),
        (
            "",
            "de",
            "%count% %label :days $t(a) $a_b$ <0>a</0> [a](#b)",
            "%count% %label :days $t(a) $a_b$ <0>A</0> [A](#b)",
        ),
        ("", "de", "use yyyy-MM-dd or image/png, not audio/video", "USE yyyy-MM-dd OR image/png, NOT AUDIO/VIDEO"),
        ("", "de", "write `{n, plural, other {a}}` or {n, plural, ...}", None),
        ("plain", "de", "a :days", "A :DAYS"),
    ],
)
def test_what_a_syntax_keeps(syntax, to, text, expected):
    assert shouted(text, syntax, to) == (expected or shouted(text, "plain"))


@pytest.mark.parametrize(
    ("syntax", "text", "words", "expected"),
    [
        ("", "{n, plural, other {X{name} #}}", "} ## l'", "{n, plural, other {'}' '##' l''{name} #}}"),
        ("icu", "X{url}", "d'", "d''{url}"),
        ("interface", "X{url}", "d'", "d’{url}"),
        ("java", "X {0}", "l'a {", "l''a '{' {0}"),
        ("vue", "X {a}", "a@b | c", "a{'@'}b {'|'} c {a}"),
        ("vue", "@:key X", "a", "@:key a"),
        ("c", "%d X", "5 %", "%d 5 %%"),
        ("webext", "$1 X", "5 $", "$1 5 $$"),
        ("markdown", "*a* X", "*b* [c]", "*a* \\*b\\* \\[c\\]"),
        ("fluent", "X { $a }", "{", '{"{"} { $a }'),
    ],
)
def test_what_the_model_writes_stays_text(syntax, text, words, expected):
    assert with_words(text, syntax, words).text == expected


def test_a_code_that_has_merged_with_its_neighbour_is_parted_and_a_lost_one_fails():
    def written(change):
        return through_syntax(Segment("see @:key now", syntax="vue"), lambda b: Translation(change(b.text), 0, (), ()))

    assert written(lambda text: text.replace(" now", ".")).text == "see @:key{'.'}"
    assert str(written(lambda text: "see")) == "it lacks @:key"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a {n, plural, one {b} other {c}", "at character 3: the plural of 'n' needs"),
        ("{n, select, a {b} other {c}} }", "at character 30: a closing brace"),
        ("{n, select, a {b} c {d} other {e}}" * 6, "the limit is 256 branches"),
        ("{n, select, other {" * 2000, "nests too deeply"),
    ],
)
def test_bad_messages(text, message):
    with pytest.raises(InputError, match=message):
        shout(Segment(text))


@pytest.mark.parametrize(
    ("syntax", "source", "target", "problem"),
    [
        ("", "Delete %s files", "Dateien löschen", "it lacks %s"),
        ("c", "%s has %d", "%2$d hat %1$s", ""),
        ("c", "%s has %d", "%d hat %s", "it lacks"),
        ("", "see {{ name }}", "siehe {{name}}, {{name}}", ""),
        ("", '<a href="{url}">a</a>', '<a href="{Url}">b</a>', "it lacks {url} and adds {Url}"),
        ("", "a <b>b</b>", "a b", "it lacks <b>"),
        ("icu", "from {url}", "d'{url} l'a", "it lacks {url}"),
        ("java", "from {0}", "l'a {0}", "it lacks {0}"),
        ("icu", "{g, select, f {a} other {b}}", "{g, select, other {b}}", "it lacks f of g"),
        ("icu", "{n, plural, one {a} other {#}}", "{n, plural, other {#}", "broken ICU"),
        ("", "50% of it: yes", "50 % davon : oui", ""),
    ],
)
def test_a_persons_translation_is_compared_with_its_source(syntax, source, target, problem):
    found = mismatch(syntax_named(syntax), source, target, "text")
    assert found.startswith(problem) and bool(found) == bool(problem)


@pytest.mark.parametrize(
    ("texts", "syntax"),
    [
        (["a {n} | b {n}", "hi {name}"], "vue"),
        (["the :attribute is bad", "plain"], "laravel"),
        (["hi {{name}}", "{a}"], "i18next"),
        (["hi {name}", "{n, plural, other {#}}"], "icu"),
        (["hi {name}", "Note: this"], "interface"),
    ],
)
def test_a_files_strings_show_its_syntax(texts, syntax):
    assert evident_syntax(texts) == syntax


# Pieces of messages, and how to count a syntax's variables with no help from the product.
PIECES = {
    "icu": (
        ["{a}", "{b, number}", "<b>word here</b>", "it''s", "{n, plural, one {# cat} other {# cats}}"],
        r"\{[ab][,}]|</?b>",
    ),
    "flutter": (["{a}", "it's", "{n, plural, =1{a cat} other{{n} cats}}"], r"\{a\}"),
    "angular": (["{$INTERPOLATION}", "{$START_LINK}word here{$CLOSE_LINK}"], r"\{\$\w+\}"),
    "java": (["{0}", "{1,number}", "it''s {2}"], r"\{\d"),
    "i18next": (["{{a}}", "$t(b.c)", "<0>word here</0>", "{{- d}}"], r"\{\{.*?\}\}|\$t\(.*?\)|</?0>"),
    "vue": (["{a}", "@:b.c", "{'@'}", "@.upper:d"], r"\{a\}|@[.\w]*:[^\s{]+"),
    "laravel": ([":name", ":Other"], r":(?:name|Other)\b"),
    "symfony": (["%name%", "{{ limit }}"], r"%name%|\{\{ limit \}\}"),
    "drupal": (["%label", "@name", "[node:title]"], r"%label\b|@name\b|\[node:title\]"),
    "rails": (["%{name}", "%<sum>.2f"], r"%\{name\}|%<sum>\.2f"),
    "webext": (["$NAME$", "$1", "$START_B$word here$END_B$"], r"\$[A-Z_]+\$|\$1"),
    "c": (["%s", "%<PRIu64>", "%5.1f%%"], r"%(?:s|<PRIu64>|5\.1f)"),
    "wordpress": (
        ['[form id="1"]', "###NAME###", "[my_box]word here[/my_box]"],
        r"\[/?(?:form id=\"1\"|my_box)\]|###NAME###",
    ),
    "markdown": (["**word here**", "[word](a_b)", "`c`", "_word_"], r"\]\(a_b\)|`c`|(?<!\\)\*\*"),
    "rst": (["**word here**", ":ref:`word <a>`", "``c``", "`word <u>`__"], r":ref:`|<a>`|``c``|<u>`__"),
    "fluent": (["{ $a }", "{ -b }", "{ $n ->\n  [one] a cat\n *[other] cats\n }"], r"\{ (?:\$a|-b) \}"),
}


@pytest.fixture(scope="module")
def scrambled(tiny_bundle):
    """By syntax, messages with what a random model makes of them."""
    sampler, found = random.Random(0), {}
    with translator_on(tiny_bundle, FakeEngine(random_model(160, end_bias=3)), threads=1) as translator:
        for syntax, (pieces, _) in PIECES.items():
            parts = (sampler.sample([*pieces, "some", "words", "go"], 4) for _ in range(12))
            sources = [f"Say {' '.join(each)}" for each in parts]
            found[syntax] = list(
                zip(sources, translator.translate_many(sources, to="fr", syntax=syntax, beam=2), strict=True)
            )
    return found


@pytest.mark.parametrize("syntax", PIECES)
def test_any_model_keeps_a_syntaxs_variables(scrambled, syntax):
    translated = [(source, result) for source, result in scrambled[syntax] if not isinstance(result, InputError)]
    assert len(translated) >= 10, [
        each for each in scrambled[syntax] if isinstance(each[1], InputError)
    ]  # a random model's punctuation may leave no valid way to write a pair
    for source, result in translated:
        assert set(re.findall(PIECES[syntax][1], result.text)) == set(re.findall(PIECES[syntax][1], source)), (
            result.text
        )


def test_every_framework_has_pieces():
    assert SYNTAXES.keys() - PIECES.keys() == {"auto", "interface", "plain"}


@needs_node
@pytest.mark.parametrize("syntax", ["icu", "vue", "i18next"])
def test_the_frameworks_own_parser_finds_the_same_variables(scrambled, syntax):
    pairs = [(source, result.text) for source, result in scrambled[syntax] if not isinstance(result, InputError)]
    command = ["node", Path(__file__).parents[1] / "variables.cjs", syntax]
    environment = os.environ | {"NODE_PATH": os.environ["PHRASEWRIGHT_TEST_NODE_MODULES"]}
    found = json.loads(subprocess.check_output(command, input=json.dumps(pairs), text=True, env=environment))
    assert [(pair, both) for pair, both in zip(pairs, found, strict=True) if both[0] != both[1] or not both[0]] == []


def test_docutils_finds_the_same_markup(scrambled):
    def elements(text):
        tree = docutils.core.publish_doctree(
            f"x {text}".replace(":ref:", ":code:"), settings_overrides={"report_level": 5}
        )
        return sorted(
            node.tagname for node in tree.findall() if node.tagname in ("strong", "literal", "reference", "problematic")
        )

    results = [(source, result.text) for source, result in scrambled["rst"] if not isinstance(result, InputError)]
    assert [text for source, text in results if elements(text) != elements(source)] == []


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_any_string_gives_a_result_or_an_input_error(syntax, request):
    sampler, pieces = random.Random(syntax), [piece for own, _ in PIECES.values() for piece in own]
    pieces += [*"{}[]<>()|'\"\\*_`&#$%@: \n", "word", "\U000f0000", "&amp;", "<![CDATA[", "]]>"] * 2
    for _ in range(request.config.getoption("--fuzz")):
        text = "".join(
            piece[: sampler.choice([None, None, -1, 3])] for piece in sampler.choices(pieces, k=sampler.randint(1, 6))
        )
        segment = Segment(text, sampler.choice(["text", "html", "xml"]), syntax=syntax)
        try:
            assert isinstance(shout(segment, "ro"), Translation | InputError)
            assert isinstance(mismatch(syntax_named(syntax), text, text[::-1], segment.markup), str)
        except InputError:
            continue


def test_each_branch_gets_its_grammar_and_its_alignment(translator):
    source = "There {n, plural, one {is # new message} other {are # new messages}}."
    result = translator.translate(source, to="de")
    assert re.fullmatch(r"\{n, plural, one \{.*# neue (\w+)\.\} other \{.*# neue (\w+)en\.\}\}", result.text)
    assert_aligned(source, result)
    assert linked(source, result)["messages"] == f"{linked(source, result)['message']}en"
    singular, plural = (Segment("{n} deer jumped.", stand_ins=[(0, number)]) for number in ("1", "20"))
    assert translator.translate(singular, to="de").score != translator.translate(plural, to="de").score


def test_counts_that_look_alike_stay_with_their_nouns(translator):
    source = "{h, plural, one {{h} hour} other {{h} hours}} and {m, plural, one {{m} minute} other {{m} minutes}}"
    text = translator.translate(source, to="de").text
    assert (text.count("{h} Stunde"), text.count("{m} Minute")) == (4, 4)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Open from 7:45 am to 3 pm.", r"7:45.*15:00"),
        ("We meet from 9 to 5 p.m. today.", r"9:00.*17:00"),
        ("It takes 6-7 days, or 2.5 weeks.", r"6-7.*2[.,]5"),
        ("The file is small (<5 MB).", r"\(<5 M[Bo]\)\.$"),
    ],
)
@pytest.mark.parametrize("to", ["de", "fr"])
def test_numbers_keep_their_value(translator, text, kept, to):
    assert re.search(kept, translator.translate(text, to=to).text)


def test_any_model_keeps_small_numbers(tiny_bundle):
    with translator_on(tiny_bundle, FakeEngine(random_model(160, end_bias=3)), threads=1) as translator:
        assert "17" in translator.translate("step 17 of it", to="de").text


def test_prose_with_signs_is_read_as_without_a_syntax(translator):
    texts = ["Note: about 50% of users pay 5 * 3 dollars.", "He said: it rose by 3%, then fell.", "Terms apply*"]
    assert list(translator.translate_many(texts, to="de")) == list(
        translator.translate_many(texts, to="de", syntax="plain")
    )


def test_an_unknown_value_warns_in_a_segment_and_is_refused_in_a_call(translator):
    warnings = translator.translate(Segment("Yes", syntax="nonesuch", formality="rude"), to="de").warnings
    assert [warning.split(" '")[0] for warning in warnings] == ["unknown formality", "unknown syntax"]
    with pytest.raises(InputError, match="unknown syntax"):
        translator.translate("Yes", to="de", syntax="nonesuch")
