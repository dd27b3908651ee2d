"""`serve --http`, through the public clients of both APIs, and with the calls that Weblate 2026.10 makes."""

import json
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import deepl
import httpx
import pytest
from libretranslatepy import LibreTranslateAPI

from phrasewright_client import Client, ServiceError
from servers import Service, wait_until

KEY = "open-sesame"
TAGGED = "Yesterday we restarted the <b>old computer</b> in {room}."
LONG = [f"In week {number}, the committee will meet again to discuss the budget." for number in range(100)]


@pytest.fixture(scope="module", autouse=True)
def no_proxy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        yield


def start(folder, bundle, *more):
    (folder / "tokens").write_text(KEY)
    options = ["--http", "0", "--processes", 1, "--token-file", folder / "tokens", "--glossary-store", folder / "store"]
    return Service(folder, "--model", bundle.folder, *options, *more)


def url(service):
    return f"http://{service.addresses['http']}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("http")


@pytest.fixture(scope="module")
def service(folder, default_bundle):
    (folder / "house.csv").write_text("computer,Rechner\n")
    glossary = ["--glossary", folder / "house.csv", "--default-glossary", "de=house"]
    with start(folder, default_bundle, *glossary, "--max-queue", 120, "--max-stored-glossaries", 3) as service:
        yield service


@pytest.fixture
def http(service):
    with httpx.Client(base_url=url(service), headers={"Authorization": f"DeepL-Auth-Key {KEY}"}, timeout=120) as client:
        yield client
        for glossary in client.get("/v3/glossaries").json()["glossaries"]:
            client.delete(f"/v3/glossaries/{glossary['glossary_id']}")


@pytest.fixture
def official(service, http):
    return deepl.DeepLClient(KEY, server_url=url(service))


def dictionary(entries, target="de", **more):
    return {"source_lang": "en", "target_lang": target, "entries": entries, "entries_format": "tsv", **more}


def test_the_public_libretranslate_client(service):
    client = LibreTranslateAPI(url(service), KEY)
    assert client.languages()[0] == {"code": "en", "name": "English", "targets": ["de", "fr", "ro"]}
    assert re.search(r"<b>\w+ Rechner</b>.*\{room\}", client.translate(TAGGED, "en", "de"))
    assert "Rechner" not in client.translate(TAGGED, "auto", "fr")


def test_libretranslates_shapes(http):
    text = "We sent the <b>old computer</b> to {room} on Monday."
    one = http.post("/translate", json={"q": text, "target": "de", "format": "html", "alternatives": 2}).json()
    assert len({one["translatedText"], *one["alternatives"]}) == 3 and one["detectedLanguage"]["language"] == "en"
    assert all("Rechner</b>" in text for text in one["alternatives"])
    form = {"q": ["Thank you.", ""], "source": "en", "target": "fr", "alternatives": "2"}
    many = http.post("/translate", data=form).json()
    assert many["translatedText"][0].startswith("Merci") or "remercie" in many["translatedText"][0]
    assert (many["translatedText"][1], many["alternatives"]) == ("", [[], []])
    parts = [("q", (None, "€ {ü}")), ("target", (None, "de"))]
    assert http.post("/translate", files=parts).json()["translatedText"] == "€ {ü}"
    assert http.post("/translate", content="q=€+{ü}&target=de").json()["translatedText"] == "€ {ü}"


def test_weblates_libretranslate_calls(service):
    assert {"en", "de"} <= {language["code"] for language in httpx.get(f"{url(service)}/languages").json()}
    texts = ["Thank you", "Delete [X7X] of [X13X] files?", "[X0X]Save[X7X] the file [X20X][X22X]."]
    body = {"api_key": KEY, "q": texts, "source": "en", "target": "de"}
    translated = httpx.post(f"{url(service)}/translate", json=body, timeout=60).json()["translatedText"]
    for source, target in zip(texts, translated, strict=True):
        assert sorted(re.findall(r"\[X\d+X\]", target)) == sorted(re.findall(r"\[X\d+X\]", source)) and source != target


def test_weblates_deepl_calls(http):
    def languages(resource):
        listed = http.get("/v3/languages", params={"resource": resource}).raise_for_status().json()
        assert all(each["usable_as_target"] for each in listed if "formality" in each["features"])
        return [{each["lang"].upper() for each in listed if each[f"usable_as_{side}"]} for side in ("source", "target")]

    assert languages("translate_text") == languages("glossary") == [{"EN"}, {"DE", "FR", "RO"}]
    assert languages("write") == [set(), set()]  # so that it never asks to rephrase
    assert http.get("/v1/languages", params={"type": "source"}).json()[0]["language"] == "EN"
    assert all(each["supports_formality"] for each in http.get("/v1/languages", params={"type": "target"}).json())

    def stored():
        return {each["name"]: each["glossary_id"] for each in http.get("/v3/glossaries").json()["glossaries"]}

    def translate(version="v2", **more):
        text = '<x id="0"></x> can&#x27;t open the door of <x id="25"></x><x id="27"></x> &amp; the window.'
        body = {"text": [text], "source_lang": "EN", "target_lang": "DE", "formality": "default"}
        body |= {"tag_handling": "xml", "ignore_tags": ["x"], **more}
        translation = http.post(f"/{version}/translate", json=body).json()["translations"][0]["text"]
        assert all(translation.count(f'<x id="{number}"></x>') == 1 for number in (0, 25, 27))
        return translation

    assert "door" not in translate(
        "v1", formality="prefer_more", context="A house", model_type="prefer_quality_optimized"
    )
    new = {"name": "weblate:1:EN:DE:ab", "dictionaries": [dictionary('door\tPforte\n# "x"\t"y')]}
    http.post("/v3/glossaries", json=new).raise_for_status()
    glossary = stored()["weblate:1:EN:DE:ab"]
    assert "Pforte" in translate(glossary_id=glossary)
    http.put(f"/v3/glossaries/{glossary}/dictionaries", json=dictionary("door\tLuke")).raise_for_status()
    http.patch(f"/v3/glossaries/{glossary}", json={"name": "weblate:1:EN:DE:cd"}).raise_for_status()
    assert stored() == {"weblate:1:EN:DE:cd": glossary} and "Luke" in translate(glossary_id=glossary)
    assert [http.delete(f"/v3/glossaries/{glossary}").status_code for _ in range(2)] == [204, 404]
    assert http.put(f"/v3/glossaries/{glossary}/dictionaries", json=dictionary("a\tb")).status_code == 404


def test_the_official_deepl_client(official):
    before = official.get_usage().character.count
    result = official.translate_text(TAGGED, target_lang="DE", tag_handling="html", formality="prefer_less")
    assert re.search(r"<b>\w+ Rechner</b>", result.text) and result.detected_source_lang == "EN"
    assert official.get_usage().character.count - before == result.billed_characters == len(TAGGED)
    assert [language.code for language in official.get_source_languages()] == ["EN"]
    assert [(each.code, each.supports_formality) for each in official.get_target_languages()][0] == ("DE", True)  # noqa: RUF015
    assert official.get_glossary_languages()[0].target_lang == "de"
    more, less = (
        official.translate_text("Check your settings.", target_lang="DE", formality=f) for f in ("more", "less")
    )
    assert "Ihre" in more.text and "deine" in less.text


def test_a_glossarys_life_in_version_2(official, service):
    glossary = official.create_glossary("../a/b", "EN", "DE", {"door": "Pforte", "Ünit": "Einheit"})
    assert [each.name for each in official.list_glossaries()] == ["../a/b"]
    assert official.get_glossary(glossary.glossary_id).entry_count == 2
    assert official.get_glossary_entries(glossary) == {"door": "Pforte", "Ünit": "Einheit"}
    assert "Pforte" in official.translate_text_with_glossary("Close the door.", glossary).text
    with Client(service.address, token=KEY) as client:
        assert client.list_models().glossaries == ("house", glossary.glossary_id)
        for name in (glossary.glossary_id, "../a/b"):
            assert "Pforte" in client.translate("Close the door.", to="de", glossary=name).text
        with pytest.raises(ServiceError, match="no dictionary from en to fr"):
            client.translate("Close the door.", to="fr", glossary="../a/b")
    official.delete_glossary(glossary)
    with pytest.raises(deepl.GlossaryNotFoundException):
        official.get_glossary(glossary.glossary_id)


def test_a_glossarys_life_in_version_3(official):
    def entries(target):
        return official.get_multilingual_glossary_entries(glossary, "EN", target).dictionaries[0].entries

    words = deepl.api_data.MultilingualGlossaryDictionaryEntries
    glossary = official.create_multilingual_glossary_from_csv("one", "EN", "DE", "door,Pforte\n")
    official.update_multilingual_glossary_dictionary(glossary, words("EN", "DE", {"window": "Luke"}))
    assert entries("DE") == "door\tPforte\nwindow\tLuke"
    official.replace_multilingual_glossary_dictionary(glossary, words("EN", "DE", {"door": "Klappe"}))
    official.replace_multilingual_glossary_dictionary(glossary, words("EN", "FR", {"door": "portail"}))
    glossary = official.update_multilingual_glossary_name(glossary, "two")
    assert [(each.name, len(each.dictionaries)) for each in official.list_multilingual_glossaries()] == [("two", 2)]
    for target, term in (("DE", "Klappe"), ("FR", "portail")):
        assert (
            term
            in official.translate_text("Close the door.", source_lang="EN", target_lang=target, glossary=glossary).text
        )
    official.delete_multilingual_glossary_dictionary(glossary, source_lang="EN", target_lang="FR")
    with pytest.raises(deepl.GlossaryNotFoundException):
        entries("FR")
    official.delete_multilingual_glossary(glossary)
    assert official.list_multilingual_glossaries() == []


def test_tag_options_reach_the_translator(official):
    def translate(text, **options):
        return official.translate_text(text, target_lang="DE", tag_handling="xml", **options).text

    assert "<Keep>the red door</Keep>" in translate("Open <Keep>the red door</Keep> now.", ignore_tags="Keep,x")
    halves = "<par>We have </par><par>opened the door.</par>"
    assert translate(halves) == f"<par>{translate('We have ')}</par><par>{translate('opened the door.')}</par>"
    assert translate(halves, non_splitting_tags="par") == translate(halves, outline_detection=False)


@pytest.mark.parametrize(
    ("path", "request_", "status", "cause"),
    [
        (
            "/translate",
            {"json": {"q": "a", "target": "de", "api_key": "no"}, "headers": {"Authorization": ""}},
            403,
            "key",
        ),
        (
            "/v2/translate",
            {"json": {"text": ["a"]}, "headers": {"Authorization": "DeepL-Auth-Key ü".encode()}},
            403,
            "key",
        ),
        ("/v3/glossaries", {"json": {}, "headers": {"Sec-Fetch-Site": "cross-site"}}, 403, "another site"),
        ("/translate", {"content": b"q=" + b"a" * 5_000_000}, 413, "too large"),
        ("/v2/translate", {"content": [b"a" * 1_000_000] * 5}, 413, "too large"),
        ("/translate", {"json": {"q": ["a"] * 2001, "target": "de"}}, 413, "2,001 texts"),
        ("/translate", {"content": '{"q": "a",'}, 400, "malformed JSON"),
        ("/v2/translate", {"content": '{"text": ["\\ud800"]}'}, 400, "malformed JSON"),
        ("/v2/translate", {"content": '{"text":' + "[" * 100_000}, 400, "malformed JSON"),
        ("/v2/translate", {"json": ["a"]}, 400, "an object"),
        ("/v2/translate", {"content": b"text=%ff&target_lang=de"}, 400, "malformed form"),
        ("/translate", {"content": "x", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}, 400, ""),
        ("/translate", {"json": {"target": "de"}}, 400, "q: "),
        ("/translate", {"json": {"q": "a", "target": "xx"}}, 400, "unknown language"),
        (
            "/v2/translate",
            {"data": {"text": ["a", "<b>c"], "target_lang": "DE", "tag_handling": "xml"}},
            400,
            "text[1]: broken XML",
        ),
        (
            "/v2/translate",
            {"json": {"text": ["a"], "target_lang": "DE", "glossary_id": "../tokens"}},
            404,
            "no glossary",
        ),
        ("/v2/glossaries", {"json": dictionary("a\tb\nc,d", name="n")}, 400, "line 2"),
        ("/v2/glossaries", {"json": dictionary("a\tb\na\tc", name="n")}, 400, "another target"),
        ("/v2/glossaries", {"json": dictionary("a\tb", "xx", name="n")}, 400, "unknown language"),
        ("/v2/glossaries", {"json": dictionary("a\tb", name="n" * 1025)}, 400, "name"),
        ("/v2/write/rephrase", {}, 404, "Not Found"),
    ],
)
def test_errors_have_each_apis_status_and_body(http, path, request_, status, cause):
    response = http.post(path, **request_)
    assert response.status_code == status, response.text
    assert cause in response.json()["message" if path.startswith("/v") else "error"]
    assert http.post("/translate", json={"q": "12", "target": "de"}).json()["translatedText"] == "12"


def test_the_number_of_glossaries_is_limited(http):
    statuses = [http.post("/v2/glossaries", json=dictionary("a\tb", name="n")).status_code for _ in range(4)]
    assert statuses == [201, 201, 201, 456]


def test_http_shares_the_queue_and_a_client_that_leaves_frees_it(service, http):
    body = json.dumps({"q": LONG, "target": "de", "api_key": KEY, "alternatives": 8}).encode()
    host, port = service.addresses["http"].split(":")
    with socket.create_connection((host, int(port))) as connection:
        connection.sendall(
            b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        wait_until(lambda: service.metric("queue_depth"))
        refused = http.post("/v2/translate", json={"text": LONG, "target_lang": "DE"})
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        with Client(service.address, token=KEY, retry_for=0) as client, pytest.raises(ServiceError, match="EXHAUSTED"):
            client.translate_many(LONG, to="de")
    wait_until(lambda: service.metric("calls_total", method="libretranslate.translate", status="CANCELLED"))
    wait_until(lambda: service.metric("queue_depth") == 0)
    assert KEY not in service.log.read_text() and "committee" not in service.log.read_text()


def test_another_replica_sees_glossaries_at_once_and_drains(folder, default_bundle, http):
    with start(folder, default_bundle) as replica:
        other = deepl.DeepLClient(KEY, server_url=url(replica))
        glossary = http.post("/v2/glossaries", json=dictionary("door\tPforte", name="n")).json()["glossary_id"]
        for term in ("Pforte", "Klappe"):
            assert (
                term
                in other.translate_text("Close the door.", source_lang="EN", target_lang="DE", glossary=glossary).text
            )
            http.put(f"/v3/glossaries/{glossary}/dictionaries", json=dictionary("door\tKlappe"))
        call = ThreadPoolExecutor(1).submit(other.translate_text, LONG[:30], target_lang="DE")
        wait_until(lambda: replica.metric("queue_depth"))
        replica.process.send_signal(signal.SIGTERM)
        assert len(call.result()) == 30 and replica.process.wait(60) == 0


def test_the_page_loads_nothing_and_keeps_pasted_markup_as_text(http):
    page = http.get("/", headers={"Authorization": ""})
    assert "default-src 'none'" in page.headers["content-security-policy"] and not re.search(
        r"\b(src|href)=", page.text
    )
    text = 'Open the <img src=x onerror="alert(1)"> door.<script>alert(2)</script>'
    body = {"text": text, "markup": "html", "terms": "door;<i>Pforte", "languages": "en de", "plans": 2}
    rows = http.post("/", json=body).json()["rows"]
    assert set(re.findall(r"<(\w+)", rows)) <= {"tr", "th", "td", "span", "div", "button", "ul", "li"}
    assert "Pforte" in rows and "&lt;script&gt;" in rows and rows.count("<tr") == 2


def test_files_are_translated_for_their_sender(official, http, tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nClose the <i>door</i>.\n")
    official.translate_document_from_filepath(tmp_path / "a.srt", tmp_path / "b.srt", target_lang="DE")
    assert re.match(r"1\n00:00:01,000 --> 00:00:02,000\n.*<i>(?!door)\w+</i>", (tmp_path / "b.srt").read_text())
    reply = http.post("/translate_file", data={"target": "de"}, files={"file": ("a.json", b'{"a": "Cancel"}')})
    address = reply.json()["translatedFileUrl"]
    assert httpx.get(address).status_code == 403 and http.get(address).json() == {
        "a": official.translate_text("Cancel", target_lang="DE").text
    }
    broken = http.post("/translate_file", data={"target": "de"}, files={"file": ("a.json", b'{\n"a": }')})
    assert broken.status_code == 400 and "line 2" in broken.json()["error"]


def test_a_request_whose_headers_never_end_is_cut_off_while_others_are_served(service, http):
    host, port = service.addresses["http"].rsplit(":", 1)
    with socket.create_connection((host, int(port)), timeout=120) as stalled:
        stalled.sendall(b"POST /v2/translate HTTP/1.1\r\nHost: x\r\nX-Unfinished: ")
        assert http.post("/v2/translate", json={"text": ["Cancel"], "target_lang": "de"}).status_code == 200
        with suppress(ConnectionResetError):
            assert stalled.recv(100) == b""
