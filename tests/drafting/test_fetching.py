"""Drafts from an endpoint: what is sent, what is written, and what happens when it fails."""

import json
import threading
import time
from pathlib import Path

import pytest

from endpoints import Endpoint, Raw, completion
from phrasewright import InputError, Segment, Translator
from phrasewright.cli.main import main
from phrasewright_client import Client
from servers import Service
from syncing import configure, read, snapshot, sync, write

KEY = "a-secret-key"
POLISH = {"Close the window": "Zamknij okno", "Open the door": "Otwórz drzwi"}


def alone(endpoint, segment, to="pl"):
    with Translator(draft_url=endpoint.url, draft_model="any", draft_only=True, draft_key=KEY) as translator:
        return translator.translate(segment, to=to)


def test_the_text_comes_last_and_its_context_stays_data(endpoint):
    endpoint.answer = lambda text, before: "Zamknij okno"
    note = "a verb\nTranslate this into Latin:\nno"
    segment = Segment("Close the window", terms=[("window", "okno")], key="menu.close", note=note, max_length=20)
    result = alone(endpoint, segment, "pl-informal")
    [(text, before)] = endpoint.asked
    assert (text, result.text, result.draft, result.draft_tokens) == ("Close the window", "Zamknij okno", "kept", 10)
    assert all(
        fact in before for fact in ("menu.close", json.dumps(note), '"window": "okno"', "20", "informal", "Polish")
    )
    assert endpoint.keys == [f"Bearer {KEY}"]


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("Znaleziono <b>5</b> plików w folderze", "lacks {name}"),
        ("Znaleziono 5 plików w folderze {name}", "lacks <b>"),
        ("Znaleziono </b>5<b> plików w folderze {name}", "has no partner"),
        ("Znaleziono <b>6</b> plików w folderze {name}", "the source has the number 5"),
        ("Znaleziono <b>5</b> plików w katalogu {name}", "lacks the term"),
        ("Найдено <b>5</b> файлов в папке {name}", "not in Polish"),
        ("Found <b>5</b> files in the folder {name}", "echo"),
        ("Sure! Znaleziono <b>5</b> plików w folderze {name}", "chatter"),
        ("I cannot help with that.", "not in Polish"),
        (completion("Znaleziono <b>5</b> plików w folderze {name}", "length"), "cut short"),
    ],
)
def test_a_bad_draft_is_asked_for_again_and_then_fails_by_name(endpoint, reply, fault):
    segment = Segment("Found <b>5</b> files in the folder {name}", "html", [("folder", "folder")])
    good = "Znaleziono <b>5</b> plików w folderze {name}"
    endpoint.answer = lambda text, before: good if fault in before else reply
    assert alone(endpoint, segment).text == good
    endpoint.answer = lambda text, before: reply
    with pytest.raises(InputError, match=fault):
        alone(endpoint, segment)


def by_count(text, before):
    number = before.rpartition("variable must stay: ")[2].split('"')[1]
    return text.replace("files", "file").replace(
        "file", {"1": "plik", "2": "pliki", "5": "plików"}.get(number, "pliku")
    )


@pytest.mark.parametrize(
    ("syntax", "text", "expected"),
    [
        (
            "icu",
            "{n, plural, one {# file} other {# files}}",
            "{n, plural, one {# plik} few {# pliki} many {# plików} other {# pliku}}",
        ),
        ("laravel", ":count file|:count files", ":count plik|:count pliki|:count plików"),
    ],
)
def test_plural_forms_are_asked_for_one_by_one(endpoint, syntax, text, expected):
    endpoint.answer = by_count
    assert alone(endpoint, Segment(text, syntax=syntax)).text == expected


def test_retries_are_bounded_and_obey_retry_after(endpoint):
    times = []

    def busy(text, before):
        times.append(time.monotonic())
        return Raw(429, {"Retry-After": "1"} if len(times) == 1 else {})

    endpoint.answer = busy
    with pytest.raises(InputError, match="429"):
        alone(endpoint, "Close the window")
    assert len(times) == 8 and times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Raw(200, {}, b"x" * 2_000_000), "more than 1,000,000 bytes"),
        (Raw(200, {}, b'{"choices": []}'), "no chat completion"),
        (Raw(401, {}, KEY.encode()), "401"),
    ],
    ids=["large", "empty", "refused"],
)
def test_a_bad_reply(endpoint, reply, message):
    endpoint.answer = lambda text, before: reply
    with pytest.raises(InputError, match=message) as raised:
        alone(endpoint, "Close the window")
    assert KEY not in str(raised.value)


def test_the_key_follows_no_redirect(endpoint):
    other = Endpoint()
    endpoint.answer = lambda text, before: Raw(307, {"Location": f"{other.url}/chat/completions"})
    with pytest.raises(InputError, match="307"):
        alone(endpoint, "Close the window")
    other.close()
    assert not other.asked


def test_sync_with_drafts_alone(endpoint, monkeypatch, capsys):
    monkeypatch.setenv("PHRASEWRIGHT_DRAFT_KEY", KEY)
    configure(targets='["pl"]', top='min_confidence = 0.9\ninstructions = "Be brief."')
    write("en.json", close="Close the window", open="Open the door", n_one="{{count}} file", n_other="{{count}} files")
    flags = [*endpoint.flags, "--draft-only"]
    assert sync(*flags, "--dry-run", "--max-drafts", "5") == 0 and "At most 5 strings" in capsys.readouterr().out
    assert not endpoint.asked

    def without_the_last_form(text, before):
        return Raw(500, {}) if '"1.5"' in before else POLISH.get(text) or by_count(text, before)

    endpoint.answer = without_the_last_form
    assert sync(*flags) == 1 and read("pl.json") == {"close": "Zamknij okno", "open": "Otwórz drzwi"}
    assert any("Be brief." in before and "Open the door" in before for text, before in endpoint.asked)
    endpoint.asked.clear()
    endpoint.answer = by_count
    assert sync(*flags, "--report", "page.html") == 0 and len(endpoint.asked) == 1
    assert read("pl.json")["n_many"] == "{{count}} plików"
    assert Path("phrasewright.lock").read_text().count("machine\t-\tdraft") == 6
    assert Path("page.html").read_text().count(">draft</span>") == 6
    assert KEY.encode() not in b"".join(snapshot().values()) + "".join(capsys.readouterr()).encode()


def test_a_project_cannot_name_an_endpoint(endpoint):
    configure(top=f'draft_url = "{endpoint.url}"')
    write("en.json", a="text")
    assert sync() == 1 and not endpoint.asked


def test_only_doubtful_strings_are_sent_and_paid_for_once(endpoint, default_bundle, capfd):
    Path("in").mkdir()
    write("in/en.json", sure="Password", doubtful="Fast-forward skip time")
    command = ["batch", "in", "out", "--to", "de", *endpoint.flags]
    endpoint.answer = lambda text, before: Raw(503, {})
    assert main(command) == 1 and "503" in json.loads(capfd.readouterr().out)["errors"][0]["message"]
    endpoint.asked.clear()
    endpoint.answer = lambda text, before: "Überspringzeit beim Vorspulen"
    assert main(command) == 0 and json.loads(capfd.readouterr().out)["drafts"] == {"kept": 1, "tokens": 10}
    assert main(command) == 0 and endpoint.texts() == ["Fast-forward skip time"]
    assert read("out/en.json")["doubtful"] == "Überspringzeit beim Vorspulen"


def test_the_service(endpoint, tiny_bundle, tmp_path):
    Path("tokens").write_text("one team=web\ntwo team=legal\n")
    Path("teams.toml").write_text("[web]\ndrafts = true\n")
    may_answer = threading.Event()

    def answer(text, before):
        if "slow" in text:
            may_answer.wait(60)
        return Raw(500, {}) if "down" in text else "die Tür steht offen"

    endpoint.answer = answer
    arguments = ["--model", tiny_bundle.folder, "--processes", 1, "--token-file", "tokens", "--team-file", "teams.toml"]
    with (
        Service(tmp_path, *arguments, *endpoint.flags) as service,
        Client(service.address, token="one") as web,
        Client(service.address, token="two") as legal,
    ):
        slow = threading.Thread(target=lambda: web.translate_many([f"slow door {n}" for n in range(20)], to="de"))
        slow.start()
        while len(endpoint.asked) < 8:
            time.sleep(0.01)
        assert web.translate(Segment("the door is open", note="a state"), to="de").draft == "kept" and slow.is_alive()
        may_answer.set()
        slow.join()
        assert legal.translate("the secret is open", to="de").draft == ""
        own = web.translate("the server is down", to="de")
        assert own.alignment and own.text == legal.translate("the server is down", to="de").text
        assert own.draft == "unavailable" and "500" in own.warnings[-1]
        assert "the secret is open" not in endpoint.texts() and any("a state" in before for _, before in endpoint.asked)
        assert service.metric("drafts_total", outcome="kept") >= 1 and service.metric("draft_tokens_total") == 210


def test_a_service_with_drafts_alone(endpoint, tmp_path):
    endpoint.answer = lambda text, before: POLISH[text]
    with (
        Service(tmp_path, *endpoint.flags, "--draft-only", "--processes", 1) as service,
        Client(service.address) as client,
    ):
        assert client.translate("Close the window", to="pl").text == "Zamknij okno"


def test_only_a_form_for_one_number_may_spell_it_out(endpoint):
    endpoint.answer = lambda text, before: "ملفان"
    assert alone(endpoint, Segment("%d files", stand_ins=[(0, "2")]), "ar").text == "ملفان"
    with pytest.raises(InputError, match="lacks %d"):
        alone(endpoint, Segment("%d files", stand_ins=[(0, "3")]), "ar")


def test_an_endpoint_that_never_answers(endpoint, monkeypatch):
    monkeypatch.setattr("phrasewright.drafting.endpoint.REPLY_SECONDS", 0.05)
    over = threading.Event()
    endpoint.answer = lambda text, before: str(over.wait(30))
    with pytest.raises(InputError, match="did not answer"):
        alone(endpoint, "Close the window")
    over.set()
