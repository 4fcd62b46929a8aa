"""The report in headless Chromium."""

import csv
import io
import json

import pytest
from support.browser import NEXT_FRAME, Browser
from support.report import stage
from support.traces import packets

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


def settle(browser):
    """Wait for what the page does once its catalog is open."""
    browser.value(f"openCatalog().then(() => {NEXT_FRAME})")


def find(browser, text):
    """Type into "Find a task", and give the count and the names listed."""
    browser.value("finder.focus(), finder.select()")
    browser.call("Input.insertText", text=text)
    settle(browser)
    return browser.text("#count"), browser.value(
        "[...matches.querySelectorAll('b')].map(name => name.textContent)")


def press(browser, *keys):
    codes = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowDown": 40}
    for key in keys:
        for action in "keyDown", "keyUp":
            browser.call("Input.dispatchKeyEvent", type=action, key=key,
                         windowsVirtualKeyCode=codes[key], text="\r" * (key == "Enter"))
        settle(browser)


def tap(browser, point):
    browser.value("window.clicked = new Promise(done => addEventListener('click', done)), 0")
    # Waiting for the answer to this would make a long press of it on a busy machine.
    down = {"id": 0, "method": "Input.dispatchTouchEvent", **browser.session,
            "params": {"type": "touchStart", "touchPoints": [point]}}
    browser.pipe.sendall(json.dumps(down).encode() + b"\0")
    browser.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
    assert browser.value("clicked.then(event => event.pointerType)") == "touch"
    settle(browser)


def details(browser):
    """What is pinned, or None."""
    return browser.value("""tip.hidden || !view.pinned ? null : Object.fromEntries([
        ["name", tip.querySelector("b").textContent],
        ["command", tip.querySelector("code").textContent],
        ...[...tip.querySelectorAll("dt")].map(dt => [dt.textContent, dt.nextSibling.textContent])
    ])""")


def is_in_sight(browser, selector):
    box = browser.value(f"document.querySelector({json.dumps(selector)})"
                        ".getBoundingClientRect().toJSON()")
    return 0 <= box["left"] < box["right"] <= browser.value("innerWidth")


def test_markup_in_a_task_stays_text(browser, page):
    browser.open(page)
    shown = tip(browser, 0.3, 0)
    assert all(text in shown for text in ("<b>first", COMMAND, "<i>host slot 0", "done", "1m 00s"))
    assert COMMAND in browser.text("#slowest") and MARKUP in browser.text("#kinds")
    assert browser.value("[document.images.length, document.scripts.length]") == [0, 3]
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
    find(browser, "BIG")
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


LONG = "echo " + " ".join(f"é{n}" for n in range(2000))


@pytest.fixture
def mixed(sheaf):
    """Task "t1" is last but for a blocked one, and is brief."""
    stage(sheaf, f"id,command,after\nt10,{LONG},\nbad,cat t1.txt,\nt1,brief (x),\nt11,wait,bad\n",
          "runner n 2 0 0 100\nattempt 0 0 0 0 100 0\nattempt 1 0 1 0 50 7\n"
          "attempt 2 0 1 80 0.01 0", slots=2)
    sheaf("report", "-d", "run", "-o", "run.html")
    return sheaf.dir / "run.html"


def test_find_counts_lists_and_jumps_to_an_exact_id(browser, mixed):
    browser.open(mixed)
    assert find(browser, "t1") == ("4 matches", ["t1", "t10", "bad", "t11"])
    assert details(browser)["command"] == "brief (x)"
    assert 79 < browser.value("view.from") < 80 < browser.value("view.to") < 81
    assert find(browser, "É1999") == ("1 match", ["t10"]) and details(browser) is None
    assert find(browser, "(x") == ("1 match", ["t1"])
    assert find(browser, "t.*") == ("0 matches", [])


def test_the_keyboard_reaches_a_task_that_never_ran(browser, mixed):
    browser.open(mixed)
    browser.value("finder.focus()")
    press(browser, "Enter", "Escape", *["ArrowDown"] * 4, "Enter")
    assert details(browser) == {"name": "t11", "command": "wait", "Result": "blocked",
                                "Blocked by": "bad"}
    press(browser, "Tab")
    assert browser.value("document.activeElement.id") == "copy"
    press(browser, "Escape")
    assert details(browser) is None
    assert browser.value("document.activeElement === matches.lastChild")


def test_a_click_pins_a_long_command_which_scrolls_and_is_copied(browser, mixed):
    browser.open(mixed)
    browser.drag(place(browser, 0.1, 0), place(browser, 0.1, 0))
    browser.hover(place(browser, 0.05, 1))
    settle(browser)
    assert details(browser)["command"] == LONG
    assert details(browser)["Output"] == "sheaf logs -d run --task t10"
    assert browser.value("(code => (code.scrollTop = 50, code.scrollTop))"
                         "(tip.querySelector('code'))") == 50
    browser.click("#copy")
    browser.click("#find")
    assert details(browser) is None
    browser.call("Input.dispatchKeyEvent", type="keyDown", commands=["paste"])
    assert browser.value("finder.value") == LONG


def test_on_a_phone(browser, mixed):
    browser.open(mixed, width=390, height=3000)
    assert browser.value("document.documentElement.scrollWidth") <= 390
    assert browser.text("#failed .result") == "exit status 7"
    assert is_in_sight(browser, "#failed .result")
    assert is_in_sight(browser, "#requests td:last-child")
    for target in place(browser, 0.2, 1), browser.point("#blocked td button"):
        tap(browser, target)
        assert details(browser)["Result"] == "exit status 7" and is_in_sight(browser, "#tip")
        tap(browser, browser.point("#tip dl"))
        assert details(browser)
        tap(browser, browser.point("h1"))
        assert browser.value("tip.hidden")


def test_a_wide_task_shades_its_other_slots(browser, sheaf):
    stage(sheaf, "command,cores\nx,3\ny,1\n",
          "runner n 4 0 0 100\nattempt 0 0 0 0 60 0\nattempt 1 0 1 0 30 0", slots=4)
    sheaf("report", "-d", "run", "-o", "run.html")
    browser.open(sheaf.dir / "run.html")
    idle = pixel(browser, 90, 0)
    assert [sum(pixel(browser, seconds, slot) != idle for slot in range(4))
            for seconds in (15, 45, 75)] == [4, 3, 0]


def test_a_merged_task_can_be_found_and_read(browser, sheaf):
    """Commands that grow sixfold when escaped reach the budget with few tasks."""
    count, markup = 22000, "<" * 60
    stage(sheaf, "command\n" + "".join(f"x {task + 1}.in {markup}\n" for task in range(count)),
          "runner n 1 0 0 0\n" + "".join(f"attempt {task} 0 0 {task / 8} 0.123 0\n"
                                         for task in range(count)), slots=1)
    sheaf("report", "-d", "run", "-o", "run.html")
    browser.open(sheaf.dir / "run.html")
    assert find(browser, "12345") == ("1 match", ["12345"])
    assert not browser.value("barOf.has(12345)")
    assert details(browser) == {
        "name": "12345", "command": f"x 12345.in {markup}", "Result": "done", "Took": "123 ms",
        "Kind": "x", "Where": "n slot 0", "Began at": "25m 43s", "CPU time": "123 ms",
        "Peak memory": "2 MiB", "Output": "sheaf logs -d run --task 12345"}
    press(browser, "Escape")
    browser.drag(place(browser, 0.5, 0), place(browser, 0.5, 0))
    merged = int(details(browser)["name"].split()[0])
    browser.click("#unfold")
    settle(browser)
    assert browser.text("#count") == f"{merged} in this block"
    assert "x 12345.in" in browser.text("#matches")
    assert find(browser, ".in")[0] == "22,000 matches"


def test_a_trace_without_names_is_searched_by_context(browser, sheaf):
    sheaf.write("t", packets([(0, [(0, 7), (500, 70), (800, 7), (1000, 0)])], bytes))
    sheaf("trace", "t", "--from", "packets,compression=0", "--to", "html", "-o", "t.html")
    browser.open(sheaf.dir / "t.html")
    assert find(browser, "context 7") == ("2 matches", ["context 7", "context 70"])
    assert "Output" not in details(browser)
