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
from flavorwatch.ledger.records import AgreementRecord, MaintenanceRecord, TruthRecord
from flavorwatch.method.results import CompoundResult, CompoundStatus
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
    wall.board.update()
    browser.await_load()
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
    for page in tmp_path / "L.html", wall.page("sample", "L-1"):
        browser.open(page)
        assert names[-1] in browser.text()
        for paper_in in (8.27, 11.69), (8.5, 11):
            assert len(re.findall(rb"/Type /Page\b", browser.pdf(*paper_in))) == 1
