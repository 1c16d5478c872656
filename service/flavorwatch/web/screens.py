"""A run's screen on its page: the unexpected components, and how it differs from good lots."""

from flavorwatch.interface.screen_evidence import ScreenEvidence, UnexpectedComponent
from flavorwatch.web.compounds import spectrum_data, trace_data
from flavorwatch.web.view import Context

# So many are drawn, on disk and where the page is served. The rest are listed.
_MOST_DRAWN = {False: 5, True: 20}


def screen_section(evidence: ScreenEvidence, *, is_served: bool) -> Context:
    """Return what `screen.html` shows. The whole comparison is too much work for the daemon."""
    drawn = evidence.unexpected(_MOST_DRAWN[is_served])
    shown = [each.deviation for each in drawn]
    comparison = evidence.comparison() if is_served else None
    screen = evidence.screen
    told = {(each.rt_s, each.base_mz) for each in (*screen.unexpected, *screen.missing)}
    slight = comparison.differences if comparison else ()
    return {
        "screen": screen,
        "components": [(each, _chart(each)) for each in drawn],
        "comparison": comparison,
        "differences": sorted(
            [
                *(each for each in screen.unexpected if each not in shown),
                *screen.missing,
                *(each for each in slight if (each.rt_s, each.base_mz) not in told),
            ],
            key=lambda each: each.rt_s,
        ),
    }


def _chart(component: UnexpectedComponent) -> Context:
    return {
        "apex": component.deviation.rt_s,
        "traces": trace_data([each for each in component.traces if each.times_s.size]),
        "references": [trace_data([each])[0] for each in component.references],
        "spectrum": spectrum_data(component.spectrum),
        "library": component.library and spectrum_data(component.library),
    }
