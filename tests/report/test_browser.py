"""The report in headless Chromium, on a phone, a desk and paper."""

import re
import shutil
from dataclasses import replace

import pytest

from tests.report.pages import HOSTILE, LONG, html_of, multiplied, with_cases

pytestmark = pytest.mark.slow

# The room on A4 within the stylesheet's margins, in CSS pixels
PAPER = {"width": 695, "height": 1016}

OUTSIDE = """() => [...document.querySelectorAll("main *")].filter(each => {
    const box = each.getBoundingClientRect(), cell = each.parentElement.closest("td, th");
    const right = cell ? cell.getBoundingClientRect().right : innerWidth;
    return box.width && (box.left < -1 || box.right > right + 1);
}).map(each => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("there is no Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. Afterwards, it must have asked for nothing and complained of nothing."""
    path, events, tab = tmp_path / "report.html", [], browser.new_page()
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda what: events.append(what))
    tab.on("request", lambda request: request.url == path.as_uri() or events.append(request))

    def open_report(html, width=1440, height=900):
        path.write_bytes(html)
        tab.set_viewport_size({"width": width, "height": height})
        tab.goto(path.as_uri())
        return tab

    yield open_report
    tab.close()
    assert events == []


@pytest.fixture(scope="module")
def crowded(contents):
    """The fullest first screen: five cases with three conditions and long tasks, and much news."""
    many = multiplied(contents, 6, 12, checks=3, consequences=("hidden-safety", None))
    wordy = {
        name: replace(each, actions=(replace(each.actions[0], action="Check it all over. " * 20),))
        for name, each in many.decisions.items()
    }
    return html_of(replace(many, site="Water works", decisions=wordy), with_cases(contents, []))


@pytest.mark.parametrize("width", [390, 800, 1440])
def test_nothing_overflows(show, contents, crowded, width):
    for html in (html_of(contents), crowded):
        tab = show(html, width)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        assert tab.evaluate(OUTSIDE) == []


def test_hostile_names_stay_text(show, contents):
    tab = show(html_of(contents))
    headings = " ".join(tab.locator("#cases h3").all_inner_texts())
    assert HOSTILE in headings
    assert LONG in headings
    assert tab.title() == f"{HOSTILE}: maintenance report"
    assert tab.locator("img, script").count() == 0


def test_links_lead_from_a_case_to_its_rule_and_strategy_and_back(show, contents):
    tab = show(html_of(contents))
    trail = [("#top", ".asset"), (":target", "a[href^='#R-']"), (":target", "a[href^='#mode']")]
    for within, link in [*trail, (":target", "a[href^='#row']"), (":target", "a[href^='#R-']")]:
        tab.locator(f"{within} {link}").first.click()
        below_the_menu = tab.locator("nav").bounding_box()["height"]
        assert below_the_menu <= tab.locator(":target").bounding_box()["y"] < 900
    assert tab.locator(":target h3").inner_text().startswith("Rule R-")


def test_the_fullest_first_screen_fits_a_desk_and_one_sheet_of_a4(show, crowded):
    def bottom(tab):
        return tab.evaluate("document.getElementById('top').getBoundingClientRect().bottom")

    assert bottom(show(crowded, 1440, 1080)) <= 1080
    tab = show(crowded, **PAPER)
    tab.emulate_media(media="print")
    assert bottom(tab) <= PAPER["height"]
    assert tab.evaluate(OUTSIDE) == []
    sheet = re.search(rb"/MediaBox \[0 0 (\S+) (\S+)\]", tab.pdf(prefer_css_page_size=True))
    assert [float(side) for side in sheet.groups()] == pytest.approx([595, 842], abs=1)
