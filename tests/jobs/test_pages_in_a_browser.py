"""The review page and the service's page in Chromium: wide and narrow, by keyboard alone, and checked by axe."""

import json
import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from phrasewright import Link, Segment, Translation
from phrasewright.files.formats.document import Unit
from phrasewright.files.memories.decisions import read_decisions
from phrasewright.jobs.review.page import ReviewPage, Status
from servers import Service, needs, needs_node, wait_until
from syncing import authors, configure, read, sync, write

pytestmark = [needs("chromium", "chromedriver"), needs_node]

HOSTILE = "</td><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\"> $rows"
LONG = "Datenschutzeinstellungen"


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    options, downloads = webdriver.ChromeOptions(), tmp_path_factory.mktemp("downloads")
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "disable-background-networking", "no-proxy-server"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.downloads = downloads
        yield driver


@pytest.fixture(params=[1280, 390])
def browser(request, chromium):
    size = {"width": request.param, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    return chromium


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def tab_to(browser, selector):
    for _ in range(40):
        press(browser, Keys.TAB)
        if browser.execute_script("return document.activeElement.matches(arguments[0])", selector):
            return
    pytest.fail(f"40 tab stops do not reach {selector}")


def assert_usable(browser):
    browser.execute_script(Path(os.environ["PHRASEWRIGHT_TEST_NODE_MODULES"], "axe-core/axe.min.js").read_text())
    found = browser.execute_async_script("axe.run().then(result => arguments[0](result.violations))")
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert browser.title != "ran"


def open_afresh(browser, page):
    browser.get(page.as_uri())
    browser.execute_script("localStorage.clear()")
    browser.refresh()


def test_two_rounds_of_review_outlive_a_sort_back_and_a_reload(chromium, sent):
    def row(key):
        return chromium.find_element(By.XPATH, f"//tr[th/div[@class='key' and text()='{key}']]")

    def correct(key, text):
        row(key).find_element(By.TAG_NAME, "button").click()
        chromium.switch_to.active_element.send_keys(Keys.CONTROL, "a")
        press(chromium, text, Keys.ENTER)

    def save_and_sync():
        chromium.find_element(By.ID, "save").click()
        saved = chromium.downloads / "review.json"
        wait_until(lambda: saved.exists() and saved.stat().st_size)
        assert sync("--review", str(saved), "--report", "page.html") == 0
        saved.unlink()

    configure()
    write("en.json", a="one", b="vague two", c="three", d="vague four")
    sync("--report", "page.html")
    Path("other.html").write_text("elsewhere")
    open_afresh(chromium, Path("page.html").resolve())
    Select(chromium.find_element(By.ID, "order")).select_by_value("file")
    row("a").find_element(By.TAG_NAME, "input").click()
    correct("b", "mine & more")
    chromium.get(Path("other.html").resolve().as_uri())
    chromium.back()
    assert [row(key).find_element(By.TAG_NAME, "input").is_selected() for key in "abcd"] == [True, True, False, False]
    chromium.refresh()
    save_and_sync()
    chromium.refresh()
    correct("d", "mine too")
    chromium.refresh()
    save_and_sync()
    assert read() == {"a": "ONE", "b": "mine & more", "c": "THREE", "d": "mine too"}
    assert authors() == {"a": "person", "b": "person", "c": "machine", "d": "person"}


def test_the_review_page(browser, tmp_path):
    page = ReviewPage()
    for number in range(60):
        result = Translation(
            f"{LONG} &amp; {number}", -1, (Link((0, 7), (0, len(LONG)), "phrase"),), (), confidence=0.9 - number / 100
        )
        page.add("a.json", "en", "de", Unit(Segment(f"Privacy &amp; {number}", "html"), number, f"key{number}"), result)
    page.add(HOSTILE, "en", "de", Unit(Segment(HOSTILE), 99, HOSTILE, note=HOSTILE), HOSTILE)
    (tmp_path / "page.html").write_bytes(page.render())
    open_afresh(browser, tmp_path / "page.html")
    assert_usable(browser)
    text = browser.find_element(By.TAG_NAME, "table").text
    assert text.count(HOSTILE) == 5 and text.index(HOSTILE) < text.index("Privacy & 59") < text.index("Privacy & 0")
    word = browser.find_element(By.XPATH, f"//span[text()='{LONG}']")
    assert browser.execute_script("return arguments[0].getClientRects().length", word) == 1

    tab_to(browser, "tbody tr")
    press(browser, *[Keys.DOWN] * 30, *[Keys.UP] * 20)
    covered = (
        "const box = document.activeElement.getBoundingClientRect(); return "
        "!document.activeElement.contains(document.elementFromPoint(box.x + 9, box.y + 9))"
    )
    assert not browser.execute_script(covered)
    press(browser, "a", Keys.DOWN, Keys.ENTER, Keys.END, "!", Keys.ESCAPE)
    tab_to(browser, "#save")
    press(browser, Keys.ENTER)
    saved = browser.downloads / "review.json"
    wait_until(lambda: saved.exists() and saved.stat().st_size)
    assert [(each.key, each.target[-3:]) for each in read_decisions(saved)] == [("key49", "49!"), ("key50", " 50")]
    assert len(json.loads(saved.read_text())["decisions"]) == 2
    saved.unlink()
    tab_to(browser, "#search")
    press(browser, "key42")
    assert browser.find_element(By.ID, "status").text.startswith("1 of 61")


def shown_keys(browser):
    return [key.text for key in browser.find_elements(By.CLASS_NAME, "key") if key.is_displayed()]


def choose(browser, control, value):
    Select(browser.find_element(By.ID, control)).select_by_value(value)


def row_of(browser, key):
    return browser.find_element(By.XPATH, f"//tr[th/div[@class='key' and text()='{key}']]")


def type_correction(browser, key, text):
    row_of(browser, key).find_element(By.TAG_NAME, "button").click()
    browser.switch_to.active_element.send_keys(Keys.CONTROL, "a")
    press(browser, text)


def test_search_and_filters(browser, tmp_path):
    page = ReviewPage()
    rows = [("a", "fr", "Étape"), ("b", "de", "Größe"), ("c", "fr", "Nom\xa0: oui"), ("files[other]", "de", "Viele")]
    for key, to, text in rows:
        result = Translation(text, -1, (), (), confidence=0.5)
        page.add("en.json", "en", to, Unit(Segment(f"Text {key[0]}"), 1, key), result, Status(f"{to}.json"))
    (tmp_path / "page.html").write_bytes(page.render())
    (tmp_path / "other.html").write_text("elsewhere")
    open_afresh(browser, tmp_path / "page.html")
    search = browser.find_element(By.ID, "search")
    expected = {"etape": "a", "GRÖSSE": "b", "nom : o": "c", "files_other": "f", "de.json": "bf", "de": "", "%": ""}
    for query, keys in expected.items():
        search.send_keys(query)
        assert "".join(key[0] for key in shown_keys(browser)) == keys, query
        search.send_keys(Keys.BACKSPACE * len(query))
    Select(browser.find_element(By.ID, "language")).select_by_visible_text("fr")
    choose(browser, "show", "open")
    tab_to(browser, "tbody tr")
    press(browser, "a")
    assert shown_keys(browser) == ["c"] and browser.switch_to.active_element == row_of(browser, "c")
    browser.get((tmp_path / "other.html").as_uri())
    browser.back()
    assert shown_keys(browser) == ["c"]


def test_a_review_is_checked_refused_and_resumed(chromium, sent, capsys):
    configure(top="max_length = { b = 6 }")
    write("en.json", a="hi {name}", b="two", c="three", d="vague four")
    write("de.json", c="mine")
    sync("--report", "first.html", "--min-confidence", "0.5")
    sync("--report", "page.html", "--min-confidence", "0.5")
    links = [Path(name).read_text().count('data-link="0"') for name in ("first.html", "page.html")]
    assert links == [6, 6]
    open_afresh(chromium, Path("page.html").resolve())
    assert "c" not in shown_keys(chromium) and "Left out by the gate" in row_of(chromium, "d").text
    choose(chromium, "show", "all")
    for key, text, problem in (
        ("a", "mine {nam}", "It lacks {name}."),
        ("b", "mine, long", "the limit is 6"),
        ("c", "mine 2", ""),
    ):
        type_correction(chromium, key, text)
        said = row_of(chromium, key).find_element(By.CLASS_NAME, "problems").text
        assert problem in said if problem else not said
    chromium.find_element(By.ID, "save").click()
    wait_until(
        lambda: (chromium.downloads / "review.json").exists() and (chromium.downloads / "review.json").stat().st_size
    )
    saved = Path(shutil.move(chromium.downloads / "review.json", "saved.json")).resolve()
    open_afresh(chromium, Path("page.html").resolve())
    chromium.find_element(By.ID, "resume").send_keys(str(saved))
    wait_until(lambda: "Resumed 3 of 3" in chromium.find_element(By.ID, "status").text)
    assert row_of(chromium, "b").find_element(By.TAG_NAME, "textarea").get_property("value") == "mine, long"
    capsys.readouterr()
    assert sync("--dry-run", "--review", str(saved)) == 1 and "1 refused" in capsys.readouterr().out
    assert sync("--review", str(saved), "--report", "page.html") == 1
    assert (read()["a"], read()["c"]) == ("HI {name}", "mine 2")
    chromium.refresh()
    assert "HI {name}" in row_of(chromium, "a").text and "“mine {nam}” was refused" in row_of(chromium, "a").text


def save_as(browser, name):
    browser.find_element(By.ID, "save").click()
    saved = browser.downloads / "review.json"
    wait_until(lambda: saved.exists() and saved.stat().st_size)
    return str(shutil.move(saved, name))


def test_nothing_passes_between_three_rounds_or_two_projects(chromium, sent, monkeypatch):
    top = Path.cwd()
    for project in ("one", "two"):
        (top / project).mkdir()
        monkeypatch.chdir(top / project)
        configure()
        write("en.json", a="first", b="second")
        sync("--report", "page.html")
    # The third round shows what the first did, so the first's correction would fit it.
    for typed in ("mine old", "FIRST", "mine new"):
        chromium.get(Path("page.html").resolve().as_uri())
        choose(chromium, "show", "all")
        assert "0 approved" in chromium.find_element(By.ID, "status").text
        type_correction(chromium, "a", typed)
        assert sync("--review", save_as(chromium, "saved.json"), "--report", "page.html") == 0
        assert read()["a"] == typed
    chromium.get((top / "one/page.html").as_uri())
    assert "0 approved" in chromium.find_element(By.ID, "status").text


def test_two_tabs_share_their_work(chromium, sent):
    configure()
    write("en.json", a="first", b="second")
    sync("--report", "page.html")
    open_afresh(chromium, Path("page.html").resolve())
    first = chromium.current_window_handle
    chromium.switch_to.new_window("tab")
    chromium.get(Path("page.html").resolve().as_uri())
    type_correction(chromium, "b", "mine b")
    save_as(chromium, "other.json")
    chromium.close()
    chromium.switch_to.window(first)
    wait_until(lambda: "1 approved" in chromium.find_element(By.ID, "status").text, 10)
    type_correction(chromium, "a", "mine a")
    assert sync("--review", save_as(chromium, "saved.json")) == 0 and read() == {"a": "mine a", "b": "mine b"}


def test_a_plural_an_outdated_text_and_a_refused_one(chromium, sent):
    configure()
    write("en.json", old="open the <old> door", hi="hi {name}", n_one="{{count}} vague", n_other="{{count}} files")
    write("de.json", old="mine")
    sync("--min-confidence", "0.5")
    write("en.json", **read("en.json") | {"old": "open the <new> door"})
    sync("--min-confidence", "0.5", "--report", "page.html")
    open_afresh(chromium, Path("page.html").resolve())
    outdated = row_of(chromium, "old")
    assert [outdated.find_element(By.TAG_NAME, tag).text for tag in ("del", "ins")] == ["old", "new"]
    assert "A person's text, outdated" in outdated.text and "de.json:2" in outdated.text
    type_correction(chromium, "hi", "mine {nam}")
    choose(chromium, "show", "left-out")
    wait_until(lambda: shown_keys(chromium) == ["n[one]", "n[other]"], 10)
    row_of(chromium, "n[one]").find_element(By.TAG_NAME, "input").click()
    sync("--min-confidence", "0.5", "--review", save_as(chromium, "saved.json"), "--report", "page.html")
    assert read()["n_other"] == "{{count}} FILES"
    chromium.refresh()
    choose(chromium, "show", "all")
    row_of(chromium, "hi").find_element(By.TAG_NAME, "input").click()
    sync("--review", save_as(chromium, "saved.json"))
    assert (read()["hi"], authors()["hi"]) == ("HI {name}", "person")


@pytest.fixture(scope="module")
def service(default_bundle, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("page"), "--processes", 1, "--http", "0") as service:
        yield service


def test_the_services_page(browser, service):
    browser.get(f"http://{service.addresses['http']}/")
    status = browser.find_element(By.ID, "status")
    tab_to(browser, "[name=text]")
    browser.switch_to.active_element.send_keys(Keys.CONTROL, "a")
    press(browser, f"Check your source. {HOSTILE}", Keys.TAB, "source,Quelltext")
    tab_to(browser, "[name=formality]")
    press(browser, "i")
    tab_to(browser, "button.main")
    press(browser, Keys.ENTER)
    wait_until(lambda: status.text == "Translated.")
    text = browser.find_element(By.TAG_NAME, "tbody").text
    assert "dein" in text and "Quelltext" in text and "%" in text and text.count("<script>") == 2
    assert_usable(browser)
    tab_to(browser, "[data-copy]")
    press(browser, Keys.ENTER)
    wait_until(lambda: status.text == "Copied.", 10)

    browser.execute_script("document.querySelector('textarea').value = 'Please wait a little longer. '.repeat(3000)")
    tab_to(browser, "button.main")
    press(browser, Keys.ENTER, Keys.TAB, Keys.ENTER)
    assert status.text == "Cancelled."
    wait_until(lambda: service.metric("queue_depth") == 0)


def test_the_services_page_on_a_touch_screen(browser, service, tmp_path):
    browser.get(f"http://{service.addresses['http']}/")
    status = browser.find_element(By.ID, "status")
    browser.execute_script(
        "document.querySelector('textarea').value = 'Type &lt;b&gt; to <i>start</i> the text today.'"
    )
    Select(browser.find_element(By.NAME, "plans")).select_by_value("2")
    tab_to(browser, "button.main")
    style = "const style = getComputedStyle(document.activeElement); return [style.outlineColor, style.backgroundColor]"
    assert len(set(browser.execute_script(style))) == 2
    press(browser, Keys.ENTER)
    wait_until(lambda: status.text == "Translated.")
    assert {tag.text for tag in browser.find_elements(By.CSS_SELECTOR, "tbody .tag")} == {"<i>", "</i>"}
    assert "may change the meaning" in browser.find_element(By.CSS_SELECTOR, "tr.alternative").text
    phrase = browser.find_element(By.CSS_SELECTOR, ".source .phrase")
    box = browser.execute_script("return arguments[0].getBoundingClientRect()", phrase)
    assert 0 < box["y"] < 700
    for kind, points in (("touchStart", [{"x": box["x"] + 3, "y": box["y"] + 8}]), ("touchEnd", [])):
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    wait_until(lambda: len(browser.find_elements(By.CLASS_NAME, "lit")) == 2, 10)
    (tmp_path / "en.json").write_text('{"a": "Open"}')
    browser.find_element(By.ID, "file").send_keys(str(tmp_path / "en.json"))
    browser.execute_script("document.querySelector('button.main').click()")
    wait_until(lambda: status.text == "Translated 1 segment.", 20)
    assert browser.find_element(By.ID, "download").get_property("download") == "de.json"
    (tmp_path / "fr.po").write_text('msgid ""\nmsgstr "Language: fr\\n"\n\nmsgid "Open"\nmsgstr "Ouvrir"\n')
    browser.find_element(By.ID, "file").send_keys(str(tmp_path / "fr.po"))
    wait_until(lambda: "has translations into fr" in status.text, 20)
    assert "--" not in status.text


def test_the_services_page_says_what_it_did_not_do(chromium, service):
    chromium.get(f"http://{service.addresses['http']}/")
    status = chromium.find_element(By.ID, "status")
    for text, plans, said in (("Привет, мир", "0", "not seem to be in English"), ("Q&amp;A", "8", "Of the 7")):
        chromium.execute_script("document.querySelector('textarea').value = arguments[0]", text)
        Select(chromium.find_element(By.NAME, "plans")).select_by_value(plans)
        chromium.execute_script("document.querySelector('button.main').click()")
        wait_until(lambda said=said: said in status.text, 20)
        shown = chromium.find_element(By.TAG_NAME, "tbody").text
        assert text in shown and (plans == "8" or "confidence" not in shown)
