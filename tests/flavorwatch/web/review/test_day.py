"""A day in a real browser, from the queue to signed certificates."""

import pytest
from support.browser import CHROMIUM, Browser
from support.lemon import GOOD
from support.review import PASSWORD, serving, troubled_day

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


def lots(browser, need):
    names = f"[...document.querySelectorAll('#{need} [data-stop]')].map((each) => each.text)"
    return browser.evaluate(names)


def middle(browser, selector):
    box = browser.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_day_goes_from_the_queue_to_signed_certificates(tmp_path):
    lab = troubled_day(tmp_path)
    with serving(lab.ledger) as url, Browser() as browser:
        browser.open(url)
        browser.follow(*"reviewer", "Tab", *PASSWORD, "Enter")
        assert lots(browser, "decision") == ["shoulder", "rich", "cut", "smoky"]

        # A peak that may be split gets its limits from a person. Only this drag uses the mouse.
        browser.follow("j", "e")
        assert "may be split" in browser.text("main")
        end_s, (x, y) = "integrate.to_s.valueAsNumber", middle(browser, ".handle + .handle")
        before_s = browser.evaluate(end_s)
        browser.drag((x, y), (x - 20, y))
        assert browser.evaluate(end_s) < before_s
        browser.follow("i", "Enter")
        assert "Not saved yet" in browser.text("h1")
        assert lab.amounts()["shoulder"] is None
        browser.follow(*"the second peak is not linalool", "Enter")
        assert "by hand" in browser.text("h1")

        # A lot just over its limit leads to a poor calibrant.
        browser.follow("q")
        browser.follow("j", "j", "e")
        browser.follow(*"jjjj", "d")
        assert "Drop cal-75" in browser.text("h1")
        browser.follow(*"made up short", "Enter")
        assert "dropped" in browser.text("main")

        # Two components do no harm, and one lot is rejected.
        for lot, keys in ("shoulder", "j"), ("smoky", "jj"):
            browser.follow("q")
            browser.follow(*keys, "e")
            assert lot in browser.text("h1")
            browser.follow("j", "a")
            browser.follow(*"the panel passed it", "Enter")
        browser.follow("q")
        browser.follow("j", "h")
        browser.follow(*"cut with an alkane", "Enter")
        assert (lots(browser, "decision"), lots(browser, "nothing")) == ([], ["cut"])

        assert lab.shipping() == set()
        browser.follow("j", "a", "s")
        browser.follow(*"not the password", "Enter")
        assert lab.shipping() == set()
        browser.follow(*PASSWORD, "Enter")
        assert lab.shipping() == {*GOOD, "shoulder", "rich", "smoky"}

        browser.follow("/", *"shoul", "Enter")
        browser.follow("Enter")
        browser.follow("c")
        certificate = browser.text()
        assert "Signed by reviewer" in certificate
        assert "the second peak is not linalool" in certificate
        browser.follow("q")
        browser.follow("t")
        assert len(browser.evaluate("chart.data[1].y")) == 10
    assert [error for error in browser.errors if not error.get("canceled")] == []
    assert all(each.startswith((url, "data:")) for each in browser.requests)
    assert lab.amounts()["rich"] == pytest.approx(79, abs=0.1)
    assert lab.amounts()["shoulder"] == pytest.approx(50, rel=0.05)
