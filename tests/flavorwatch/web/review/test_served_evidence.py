import pytest
from support.browser import CHROMIUM, Browser
from support.lab import wait_for
from support.review import PASSWORD, serving

from flavorwatch.web.review.links import LINKS

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

LIMITS = "['from_s', 'to_s'].map((name) => integrate.elements[name].valueAsNumber)"


def test_limits_are_moved_and_any_ion_or_scan_is_drawn(ledger):
    with ledger.current() as state:
        run_id = state.runs.named("good")[0].run_id
    peak = ledger.evidence("good", "linalool").signal.evidence
    with serving(ledger.layout.folder) as url, Browser() as browser:
        browser.open(f"{url}/login")
        browser.evaluate("document.querySelector('[name=name]').value = 'analyst'")
        browser.evaluate(f"document.querySelector('[name=password]').value = {PASSWORD!r}")
        browser.evaluate("document.querySelector('[name=password]').focus()")
        browser.follow("Enter")

        browser.open(url + LINKS.compound(run_id, "linalool"))
        browser.evaluate("exhibited.then(() => true)")
        start, end = browser.evaluate(
            "[...document.querySelectorAll('.handle')]"
            ".map((each) => each.getBoundingClientRect().toJSON())"
        )
        y, left, right = start["y"] + 50, *(box["x"] + box["width"] / 2 for box in (start, end))
        browser.drag((right, y), ((left + right) / 2, y))
        middle_s = (peak.start_s + peak.end_s) / 2
        assert browser.evaluate(LIMITS) == pytest.approx([peak.start_s, middle_s], abs=0.3)
        browser.evaluate("document.querySelector('.handle').focus()")
        browser.press("ArrowRight", "ArrowRight")
        assert browser.evaluate(LIMITS)[0] == peak.start_s + 1
        browser.press(*["ArrowRight"] * 20)
        assert browser.evaluate(LIMITS)[0] == browser.evaluate(LIMITS)[1] - 1
        browser.evaluate("document.querySelector('.picks button').click()")
        assert browser.evaluate(LIMITS) == [peak.start_s, peak.end_s]

        # News must not take away what a person has entered.
        ledger.hold("strong", reason="too strong")
        wait_for(lambda: browser.evaluate("poll()") or "changed" in browser.text("#currency"), 30)

        browser.open(url + LINKS.run(run_id))
        browser.evaluate(
            "with (document.forms['ask-ions']) { mz.value = '93 900'; requestSubmit() }"
        )
        wait_for(lambda: browser.evaluate("element.data.at(-1).name") == "m/z 93", 30)
        top = browser.evaluate("Math.max(...element.data.at(-1).y)")
        assert top == pytest.approx(ledger.ion_trace("good", 93).counts.max(), abs=1)
        assert "no trace of m/z 900" in browser.text("#answer")
        browser.evaluate("with (document.forms['ask-spectrum']) { min.value = 2; requestSubmit() }")
        named = "document.getElementById('spectrum').layout?.annotations.map((each) => each.text)"
        assert wait_for(lambda: browser.evaluate(named), 30)[:2] == ["98", "70"]
        assert browser.errors == []
