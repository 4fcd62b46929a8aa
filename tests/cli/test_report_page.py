"""The report in headless Chromium."""

import csv
import io

import pytest
from support.browser import Browser
from support.report import stage

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>'\"&amp;{{name}}"
COMMAND = f"echo {MARKUP} \\ é ${{x}}"

# One host of two slots, for 100 s.
TASKS = [["id", "command", "kind", "after"],
         ["<b>first", COMMAND, MARKUP, ""],
         ["broken", "false", "check", ""],
         ["last", "sort big", "sort", "<b>first"]]
HISTORY = """runner <i>host 2 0 0 100
attempt 0 0 0 0 60 0
attempt 1 0 1 20 30 7
attempt 2 0 0 60 40 0
"""


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert not chromium.problems


@pytest.fixture
def page(sheaf):
    table = io.StringIO()
    csv.writer(table).writerows(TASKS)
    stage(sheaf, table.getvalue(), HISTORY, slots=2)
    sheaf("report", "-d", "run", "-o", "run.html")
    return sheaf.dir / "run.html"


def place(browser, share, slot):
    """A point on the timeline, this far across."""
    gutter = browser.value("frame.gutter / frame.width")
    return browser.point("#lanes", gutter + share * (1 - gutter), 0.1 + slot / 2)


def tip(browser, share, slot):
    browser.hover(place(browser, share, slot))
    return "" if browser.value("tip.hidden") else browser.text("#tip")


def pixel(browser, seconds, slot):
    return browser.value(f"[...canvas.getContext('2d').getImageData(xOf({seconds}), "
                         f"lanes[{slot}].top + 2, 1, 1).data].slice(0, 3)")


def test_markup_in_a_task_stays_text(browser, page):
    browser.open(page)
    shown = tip(browser, 0.3, 0)
    assert all(text in shown for text in ("<b>first", COMMAND, "<i>host slot 0", "done", "1m 00s"))
    assert COMMAND in browser.text("#slowest") and MARKUP in browser.text("#kinds")
    assert browser.value("[document.images.length, document.scripts.length]") == [0, 2]
    assert browser.requests == [page.as_uri()]


def test_markup_in_names_and_output_of_a_real_run_stays_text(browser, sheaf):
    sheaf.write("<img src=x>.txt", b"printf '</pre><img src=x>\\033[1m\\377\\0!'; exit 1\n")
    sheaf("run", "<img src=x>.txt", "-q", status=1)
    sheaf("report", "-o", "run.html")
    assert sheaf.read("run.html")  # it is valid UTF-8
    browser.open(sheaf.dir / "run.html")
    assert browser.text("h1") == "<img src=x>.txt"
    assert browser.text("#failed pre").startswith("</pre><img src=x>")
    assert browser.text("#failed pre").endswith("!\n")
    assert browser.value("document.images.length") == 0


def test_hover_and_zoom(browser, page):
    browser.open(page)
    assert "exit status 7" in tip(browser, 0.3, 1)
    assert tip(browser, 0.1, 1) == ""
    browser.drag(place(browser, 0.25, 0), place(browser, 0.45, 0))
    assert browser.value("[view.from, view.to]") == pytest.approx([25, 45], abs=0.2)
    assert "broken" in tip(browser, 0.1, 1) and "<b>first" in tip(browser, 0.9, 0)
    browser.click("#zoom-all")
    assert "sort big" in tip(browser, 0.9, 0)


def test_singling_out(browser, page):
    browser.open(page)
    places = (30, 0), (22, 1), (90, 0)

    def lit():
        return [pixel(browser, *each) == colour for each, colour in zip(places, colours)]
    colours = [pixel(browser, *each) for each in places]
    for control, expected in ("#critical-only", [1, 0, 1]), ('[data-colour="failed"]', [0, 1, 0]):
        browser.click(control)
        assert lit() == expected
        browser.click(control)
    browser.click("#find")
    browser.call("Input.insertText", text="BIG")
    browser.hover(browser.point("h1"))
    assert lit() == [0, 0, 1]


def luminance(colour):
    linear = [((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast_and_failures_need_no_colour(browser, page, scheme):
    browser.open(page, scheme)

    def style(selector, name):
        return luminance(browser.value(f"getComputedStyle(document.querySelector('{selector}'))"
                                       f".{name}.match(/\\d+/g).map(Number)"))
    paper = style("section", "backgroundColor")
    assert (paper > 0.5) == (scheme == "light")
    for selector in "h2", ".note", ".bad":
        darker, lighter = sorted([paper, style(selector, "color")])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5
    # A failed bar is hatched, and a sound one is plain.
    assert [len({tuple(pixel(browser, 22 + i / 10, slot)) for i in range(12)}) > 1
            for slot in (0, 1)] == [False, True]


def test_the_figures_need_no_script(browser, page):
    browser.open(page, scripts=False)
    assert browser.value("document.getElementById('chart').hidden")
    assert "exit status 7" in browser.text("#failed") and "sort big" in browser.text("#slowest")
    assert browser.value("document.querySelector('#overview path').getBBox().height") == 1000


def test_a_narrow_screen_does_not_scroll_sideways(browser, page):
    browser.open(page, width=400)
    assert browser.value("document.documentElement.scrollWidth") <= 400
