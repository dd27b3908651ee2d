"""Hosted endpoints, as mocks that answer in the shapes that their providers document."""

import json

import pytest

from endpoints import Raw, completion
from phrasewright import InputError, Segment, Translator
from phrasewright.cli.main import main
from syncing import configure, read, sync, write

KEY = "sk-a-very-secret-key"


def reply(status, body):
    return Raw(status, {}, json.dumps(body).encode())


def translate(endpoint, *segments, model="any", to="pl"):
    with Translator(draft_url=endpoint.url, draft_model=model, draft_only=True, draft_key=KEY) as translator:
        return [translator.translate(each, to=to).text for each in segments or ["Close the window"]]


@pytest.fixture(autouse=True)
def polish(endpoint):
    endpoint.answer = lambda text, before: "Zamknij okno"


def test_refused_parameters_are_learned_once(endpoint):
    def openai(body):
        for name, message in (("max_tokens", "Use 'max_completion_tokens' instead."), ("temperature", "Only 1.")):
            if name in body:
                return reply(400, {"error": {"message": message, "param": name, "code": "unsupported_parameter"}})

    endpoint.intercept = openai
    assert translate(endpoint, "Close the window", "Close that window") == ["Zamknij okno"] * 2
    assert len(endpoint.bodies) == 4 and "max_completion_tokens" in endpoint.bodies[-1]


@pytest.mark.parametrize("can_stop_thinking", [True, False])
def test_a_model_that_thinks(endpoint, can_stop_thinking):
    def thinking(body):
        if "reasoning_effort" in body and not can_stop_thinking:
            return reply(400, [{"error": {"message": "Thinking cannot be disabled for this model."}}])
        if "reasoning_effort" not in body and body["max_tokens"] < 1000:
            message = {"content": None, "reasoning_content": "Let me see"}
            return reply(200, {"choices": [{"message": message, "finish_reason": "length"}]})

    endpoint.intercept = thinking
    assert translate(endpoint) == ["Zamknij okno"]
    assert (endpoint.bodies[-1]["max_tokens"] < 1000) == can_stop_thinking


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_thoughts_in_the_reply_are_left_out(endpoint, opening):
    endpoint.answer = lambda text, before: f"{opening}A window, so okno.</think>\n\nZamknij okno"
    assert translate(endpoint) == ["Zamknij okno"]


def test_a_loading_model_is_waited_for(endpoint):
    endpoint.intercept = lambda body: len(endpoint.bodies) < 12 and reply(503, {"error": {"message": "Loading model"}})
    assert translate(endpoint) == ["Zamknij okno"]


def test_content_may_be_a_list(endpoint):
    parts = [{"type": "thinking", "thinking": [{"text": "Hm"}]}, {"type": "text", "text": "Zamknij to okno"}]
    endpoint.intercept = lambda body: reply(200, {"choices": [{"message": {"content": parts}}]})
    assert translate(endpoint) == ["Zamknij to okno"]


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (reply(200, {"error": {"code": 402, "message": "Insufficient credits"}}), "402.*Insufficient credits"),
        (reply(401, {"error": {"message": f"Incorrect API key provided: {KEY[:8]}***-key."}}), "Incorrect API key"),
        (reply(404, {"error": "model 'any' not found"}), "model 'any' not found"),
    ],
)
def test_the_providers_message_is_shown_without_the_key(endpoint, answer, shown):
    endpoint.intercept = lambda body: answer
    with pytest.raises(InputError, match=shown) as raised:
        translate(endpoint)
    assert KEY[:8] not in str(raised.value)


def test_the_users_parameters_go_last(endpoint, tmp_path):
    (tmp_path / "in.txt").write_text("Close the window\n")
    flags = ["--draft-only", "--draft-parameter", "top_k=20", "--draft-parameter", "temperature=null"]
    assert main(["translate", "in.txt", "--to", "pl", *endpoint.flags, *flags]) == 0
    assert endpoint.bodies[0]["top_k"] == 20 and "temperature" not in endpoint.bodies[0]


@pytest.mark.parametrize(
    ("model", "phrases"),
    [
        ("Hy-MT3-1.8B", ["window translates to okno", "a verb", "Translate the following text into Polish"]),
        ("translategemma:4b", ["English (en) to Polish (pl)"]),
        ("gemma-3-1b-pt", ["English: window\nPolish: okno", "English: Close the window\nPolish:"]),
    ],
)
def test_each_model_gets_its_own_prompt(endpoint, model, phrases):
    translate(endpoint, Segment("Close the window", terms=[("window", "okno")], note="a verb"), model=model)
    [body] = endpoint.bodies
    [prompt] = [body["prompt"]] if "prompt" in body else [message["content"] for message in body["messages"]]
    assert all(phrase in prompt for phrase in phrases)


def test_a_second_request_has_a_grammar_unless_it_is_refused(endpoint):
    def without_grammars(body):
        if name := next((name for name in ("grammar", "structured_outputs") if name in body), None):
            return reply(400, {"error": {"message": f"Unrecognized request argument supplied: {name}"}})
        return completion("Witaj, {name}" if len(endpoint.bodies) > 1 else "Witaj")

    endpoint.intercept = without_grammars
    assert translate(endpoint, "Hello, {name}") == ["Witaj, {name}"]
    assert '"{name}"' in endpoint.bodies[1]["grammar"]


def test_the_forms_of_a_vue_plural_see_each_other(endpoint):
    segment = Segment("{count} file in {name} | {count} files in {name}", syntax="vue")
    endpoint.answer = lambda text, before: text.replace("file", "archivo").replace(" in ", " en ")
    assert translate(endpoint, segment, to="es") == ["{count} archivo en {name} | {count} archivos en {name}"]
    assert "archivos" in endpoint.asked[-1][1]


def test_a_model_for_each_language(endpoint, default_bundle):
    configure(targets='["de", "pl"]', top='model = { pl = "endpoint" }')
    write("en.json", close="Close the window")
    assert sync(*endpoint.flags, "--draft-below", "0") == 0
    assert read("pl.json") == {"close": "Zamknij okno"} and "Fenster" in read("de.json")["close"]
    assert len(endpoint.asked) == 1
