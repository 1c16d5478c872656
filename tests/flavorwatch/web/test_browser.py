import re
import time
from dataclasses import replace

import numpy as np
import pytest
from support.browser import CHROMIUM, Browser
from support.lab import flavorwatch, wait_for
from support.wall import COUNTS, NOON, TIMES_S

from flavorwatch.ledger.heartbeat import Heartbeat, write_heartbeat
from flavorwatch.ledger.outcomes import (
    Conformity,
    Content,
    ControlPoint,
    Pair,
    Release,
    Result,
    Verdict,
)
from flavorwatch.ledger.records import AgreementRecord, CheckRecord, MaintenanceRecord, TruthRecord
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.samples.sheet import Role
from flavorwatch.scoring.agreement import agreement
from flavorwatch.scoring.prediction import Prediction, PredictionStatus

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

MARKUP = "<b>é&lt;</script>%{x}"
FOUND = CompoundStatus.FOUND


@pytest.fixture(scope="module")
def chromium():
    with Browser() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    """A tab whose pages must throw nothing, and ask for nothing but files."""
    chromium.resize(1400, 900)
    chromium.errors.clear()
    chromium.requests.clear()
    yield chromium
    chromium.call("Page.navigate", url="about:blank")
    chromium.await_load()
    assert chromium.errors == []
    assert [url for url in chromium.requests if not url.startswith(("file:", "data:"))] == []


def labels(browser):
    texts = "[...document.querySelectorAll('.annotation-text')].map((each) => each.textContent)"
    return browser.evaluate(texts)


def test_the_chromatogram_is_faithful_and_zooms(wall, browser):
    compounds = CompoundResult("limonene", FOUND, rt_s=200), CompoundResult(MARKUP, FOUND, rt_s=400)
    run_id, _ = wall.sample(MARKUP, run={"compounds": compounds})
    wall.board.update()
    browser.open(wall.page("run", run_id))
    minutes, counts, baseline = browser.evaluate(
        "[element.data[0].x, element.data[0].y, element.data[1].y]"
    )
    np.testing.assert_allclose(60 * np.array(minutes), TIMES_S, atol=1e-3)
    np.testing.assert_allclose(counts, COUNTS, rtol=3e-4)
    np.testing.assert_allclose(baseline, 5000, rtol=3e-4)
    assert labels(browser) == ["limonene", MARKUP]
    assert browser.text("h1").startswith(MARKUP)

    box = browser.evaluate("document.querySelector('.nsewdrag').getBoundingClientRect().toJSON()")
    middle = box["y"] + box["height"] / 2
    browser.drag(*((box["x"] + share * box["width"], middle) for share in (0.5, 0.75)))
    wait_for(lambda: labels(browser) == [MARKUP], 30)
    assert browser.evaluate("element.layout.xaxis.range") == pytest.approx([5.5, 7.75], abs=0.05)
    assert 1e5 < browser.evaluate("element.layout.yaxis.range[1]") < 2e5

    browser.evaluate("document.getElementById('log').click()")
    assert 5 < browser.evaluate("element.layout.yaxis.range[1]") < 6
    browser.evaluate("document.getElementById('whole').click()")
    wait_for(lambda: labels(browser) == ["limonene", MARKUP], 30)


def test_the_board_draws_its_charts_and_keeps_text_as_text(wall, browser):
    wall.sample(MARKUP, Release.HELD, reason=MARKUP)
    wall.qc(ControlPoint(MARKUP, 1.0, 1.0, 0.1))
    wall.qc(ControlPoint(MARKUP, 2.0, 1.0, 0.1, "1-3s"))
    wall.put(("trim", MaintenanceRecord(NOON, MARKUP)))
    write_heartbeat(wall.layout, Heartbeat(time.time(), True, 1, "/", problems={"disk": MARKUP}))
    wall.board.update()
    browser.open(wall.index)
    wait_for(lambda: labels(browser) == [MARKUP] and browser.text("#problems") == MARKUP, 30)
    assert browser.evaluate("document.querySelectorAll('.chart .point').length") == 2
    low, high = browser.evaluate("document.querySelector('.chart').layout.yaxis.range")
    assert low <= 0.7 + 1e-9 < 2 < high
    assert "1-3s" in browser.text(".broken figcaption")
    assert browser.text("#attention").count(MARKUP) == 2


@pytest.mark.parametrize(
    ("answer", "true", "crosses"),
    [
        ({"value": 5.0, "lower": 4.0, "upper": 6.0}, {"true_value": 9.0}, 3),
        ({"value": 5.0, "ranking_only": True}, {"true_value": 9.0}, 0),
        ({"label": "ripe"}, {"true_label": MARKUP}, 3),
    ],
)
def test_the_board_draws_a_model_against_the_truth(wall, browser, answer, true, crosses):
    pair = Pair(Prediction(MARKUP, "0", MARKUP, PredictionStatus.OK, False, **answer), **true)
    names, figures = ("a", "b", MARKUP), agreement([(pair.prediction, pair.true)] * 3)
    wall.put(*((name, TruthRecord((pair,), NOON)) for name in names))
    wall.put((pair.subject, AgreementRecord(MARKUP, "0", MARKUP, figures, names, in_use=True)))
    wall.board.update()
    browser.open(wall.index)
    drawn = "document.querySelectorAll('.agreement .point').length"
    wait_for(lambda: browser.evaluate(drawn) == 6, 30)
    symbols = browser.evaluate("document.querySelector('.agreement').data[1].marker.symbol")
    assert symbols.count("x") == crosses
    assert browser.text(".charts figcaption").count(MARKUP) == 2
    assert ("Only a ranking" in browser.text(".charts")) == ("ranking_only" in answer)


def test_the_board_turns_stale_by_itself_and_reloads_on_news(wall, browser):
    def beat(heartbeat):
        write_heartbeat(wall.layout, heartbeat)
        wall.board.update()
        wall.board.tend()

    def await_state(state):
        wait_for(lambda: browser.evaluate("poll()") or browser.text("#daemon") == state, 30)

    alive = Heartbeat(time.time(), True, 1, "/runs")
    beat(alive)
    browser.open(wall.index)
    await_state("Watching")
    browser.evaluate("{ const now = Date.now; Date.now = () => now() + 60000; }")
    await_state("Not responding")
    assert "may be out of date" in browser.text("#currency")
    # The viewer's clock is now a minute ahead, which must not make a live daemon seem dead.
    beat(replace(alive, beat_s=alive.beat_s + 5))
    await_state("Watching")
    beat(replace(alive, running=False))
    await_state("Daemon stopped")

    wall.sample("newcomer")
    take_news(wall, browser)
    assert "newcomer" in browser.text("#sequence")


@pytest.mark.parametrize("compounds", [60, 120])
def test_a_certificate_prints_on_one_page(wall, browser, tmp_path, compounds):
    names = [f"(E)-3,7-dimethyl-2,6-octadien-{number}-ol" for number in range(compounds)]
    wall.sample(
        "L-1",
        Release.HELD,
        reason="The QC after it failed, by a long way and for several reasons. " * 4,
        values={f"column {number}": "some value" for number in range(10)},
        contents=tuple(Content(name, FOUND, 12.5, "ug/mL", 0.3, 1.5) for name in names),
        results=tuple(Result("m", f"t{n}", 1, False, None, 5, 4, 6) for n in range(5)),
        conformities=tuple(Conformity(n, "at most 20", Verdict.PASS, 12.5) for n in names[:12]),
    )
    flavorwatch("certificate", "L-1", "--ledger", wall.layout.folder, "--out", tmp_path / "L.html")
    wall.board.update()
    # A machine with no other font prints in this one, which is the widest.
    widest = '<style>body { font-family: "DejaVu Sans" }</style><body>'
    (tmp_path / "wide.html").write_text((tmp_path / "L.html").read_text().replace("<body>", widest))
    for page in tmp_path / "L.html", tmp_path / "wide.html", wall.page("sample", "L-1"):
        browser.open(page)
        assert names[-1] in browser.text()
        for paper_in in (8.27, 11.69), (8.5, 11):
            assert len(re.findall(rb"/Type /Page\b", browser.pdf(*paper_in))) == 1


def is_in_view(browser, selector):
    """Tell of each element whether all of it shows, within the window and within its panel."""
    return browser.evaluate(
        f"""[...document.querySelectorAll({selector!r})].map((each) =>
          [...each.getClientRects()].every(({{ left, right, top, bottom }}) =>
            [[left + 2, top + 5], [right - 2, bottom - 5]].every(([x, y]) =>
              each.contains(document.elementFromPoint(x, y)))))"""
    )


def take_news(wall, browser):
    wait_for(lambda: browser.evaluate("Boolean(live.latest)"), 30)
    wall.board.update()
    browser.evaluate("setTimeout(poll)")
    browser.await_load()


def test_a_wall_shows_the_worst_and_newest_and_counts_the_rest(wall, browser):
    browser.resize(1920, 1080)
    wall.qc(ControlPoint("shift", 1.0, 1.0, 0.1))
    for number in range(6):
        wall.sample(f"H-{number}", Release.HELD, reason=f"QC {number} failed by far. " * 9)
    for number in range(9):
        wall.sample(f"P-{number}", Release.PROVISIONAL)
    wall.board.update()
    browser.open(wall.index)
    names = re.findall(r"[HP]-\d", browser.text("#cases"))
    assert names[:6] == [f"H-{number}" for number in range(5, -1, -1)]
    assert is_in_view(browser, "#cases a") == [True] * len(names) + [False] * (15 - len(names))
    assert browser.text("#more") == f"{15 - len(names)} more"


def test_a_phone_shows_each_whole_name_beside_its_state(wall, browser):
    names = [f"2027-01-02_Bitter_orange_oil_Seville_cold_pressed_drum_{end}" for end in "ABC"]
    for name in names:
        wall.sample(name, may_ship=False, specification=Verdict.FAIL)
    wall.board.update()
    for page in wall.index, wall.page("day", NOON.date()):
        for size in (390, 1600), (1920, 1080):
            browser.resize(*size)
            browser.open(page)
            assert is_in_view(browser, ".sequence a") == [True] * 6
            assert all(name in browser.text(".sequence") for name in names)
            assert browser.evaluate("document.documentElement.scrollWidth") == size[0]


def test_the_readers_place_is_kept_when_a_run_arrives(wall, browser):
    wall.put(*(wall.run(f"L-{number}") for number in range(50)))
    wall.board.update()
    browser.open(wall.index)
    browser.evaluate("document.querySelector('[title=\"L-12.mzML\"]').focus()")
    place = "[document.activeElement.text, document.activeElement.getBoundingClientRect().top]"
    name, top = browser.evaluate(place)
    assert browser.evaluate("document.getElementById('runs').scrollTop") > 100
    wall.sample("newcomer")
    take_news(wall, browser)
    assert "newcomer" in browser.text("#sequence")
    assert browser.evaluate(place) == [name, pytest.approx(top, abs=1)]


@pytest.mark.parametrize("kind", ["day", "sample"])
def test_an_open_page_is_current_or_says_that_it_is_not(wall, browser, kind):
    _, sample = wall.sample("A")
    wall.board.update()
    browser.open(wall.page(kind, NOON.date() if kind == "day" else "A"))
    wait_for(lambda: "No daemon is running" in browser.text("#currency"), 30)
    write_heartbeat(wall.layout, Heartbeat(time.time(), True, 1, "/runs"))
    wall.put(("A", replace(sample, release=Release.HELD, may_ship=False)))
    assert not wall.board.update(0).done
    wait_for(lambda: browser.evaluate("poll()") or "being written" in browser.text("#currency"), 30)
    take_news(wall, browser)
    assert "on hold" in browser.text("main").lower()
    assert "released" not in browser.text("main").lower()
    wait_for(lambda: browser.evaluate("Boolean(live.latest)"), 30)
    assert browser.evaluate("document.getElementById('currency').hidden")


def test_the_disk_is_searched_by_any_name_or_value(wall, browser):
    wall.sample(MARKUP, Release.HELD, NOON.replace(year=2025), {"values": {"farm": "Évora 7"}})
    wall.put(*(wall.run(f"L-{number}") for number in range(102)))
    wall.board.update()
    browser.open(f"{(wall.folder / 'search.html').as_uri()}?q=evora+7")
    assert browser.text("#results").split("\t")[0].strip() == MARKUP
    assert "On hold" in browser.text("#results")
    for asked, said in ("l-17.mz", "1 run "), ("lemon", "No runs"), ("L-", "The newest 100"):
        browser.evaluate(f"q.value = {asked!r}; q.focus()")
        browser.follow("Enter")
        assert browser.text("#outcome").startswith(said)
    browser.evaluate("further.onclick()")
    assert browser.text("#outcome").startswith("102 runs")


def test_the_keyboard_reaches_chart_points_and_compounds_and_print_has_the_whole_run(wall, browser):
    limonene = CompoundResult("limonene", FOUND, rt_s=400, height=12345, area=54321)
    first, run = wall.run("control", role=Role.QC, compounds=(limonene,))
    wall.put((first, run), (first, CheckRecord(Verdict.PASS, points=(ControlPoint("shift", 1.0),))))
    wall.qc(ControlPoint("shift", 2.0), method=None)
    wall.board.update()
    browser.open(wall.index)
    wait_for(lambda: browser.evaluate("document.querySelector('.chart').tabIndex") == 0, 30)
    browser.evaluate("document.querySelector('.chart').focus()")
    browser.press("ArrowLeft")
    assert "1.000" in browser.text(".spoken")
    browser.follow("Enter")
    assert browser.evaluate("location.href") == wall.page("run", first).as_uri()

    # The trace is at 105,000 there, which is not what was recorded of the compound.
    browser.evaluate("element.focus()")
    browser.press("End")
    hover = "document.querySelector('.hoverlayer').textContent"
    wait_for(lambda: "height 12\u202f345, area 54\u202f321" in browser.evaluate(hover), 30)

    browser.call("Emulation.setEmulatedMedia", media="print")
    browser.evaluate("document.querySelector('main').style.width = '400px'")
    line, panel = (
        browser.evaluate(f"document.querySelector({each!r}).getBoundingClientRect().right")
        for each in (".js-line", ".panel")
    )
    assert panel - 30 < line < panel
    browser.call("Emulation.setEmulatedMedia", media="")

    browser.evaluate("document.querySelector('#compounds button').focus()")
    browser.press("Enter")
    wait_for(lambda: browser.evaluate("element.layout.xaxis.range[0]") > 6, 30)
