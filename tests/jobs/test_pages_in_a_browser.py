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
from phrasewright.jobs.review.page import ReviewPage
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
