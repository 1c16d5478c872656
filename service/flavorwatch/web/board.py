"""The page for the wall."""

from datetime import UTC

from flavorwatch.web.agreement import agreement_charts
from flavorwatch.web.attention import Topic, topics
from flavorwatch.web.charts import control_charts
from flavorwatch.web.days import day_after, day_before
from flavorwatch.web.sequence import sequence
from flavorwatch.web.view import Context, View

_RUNS_ON_THE_BOARD = 100


def board_page(view: View, troubles: list[Topic] | None = None) -> Context:
    """Return what `board.html` shows. `troubles` are the `topics`, if they are at hand."""
    state, local = view.state, view.local
    today = local.day(view.now)
    last = state.runs.last_read_before(local.span(today)[1])
    before, after = day_before(view, today), day_after(view, today)
    refused_today = state.runs.between(*local.span(today), 1)
    day = local.day(last.at) if last else today if refused_today else before or after
    span = local.span(day or today)
    lines = sequence(state, span, _RUNS_ON_THE_BOARD + 1)
    return {
        "now": view.now,
        "day": day,
        "is_today": day == today,
        "later": after if after != day else None,
        "lines": lines[:_RUNS_ON_THE_BOARD],
        "more": len(lines) > _RUNS_ON_THE_BOARD,
        "topics": troubles or topics(view),
        "charts": control_charts(state, local, view.links),
        "agreements": agreement_charts(state, view.links),
        "day_span_s": [moment.replace(tzinfo=UTC).timestamp() for moment in span],
    }
