"""The samples and files that someone should look at, gathered by their reasons."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from flavorwatch.ledger.outcomes import Release
from flavorwatch.ledger.records import SampleRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.web.addresses import Page
from flavorwatch.web.badges import Tone, sample_badge

MOST_LISTED = 40
_MOST_COUNTED = 999
_WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Item:
    """A name, and the address of its page."""

    name: str
    address: str
    simulated: bool


@dataclass(frozen=True)
class Topic:
    """One kind of trouble. `reasons` has the newest cases; `unlisted` says if there are more."""

    title: str
    scope: str
    tone: Tone
    count: str
    reasons: dict[str, list[Item]]
    unlisted: bool


def topics(state: LedgerState, now: datetime) -> list[Topic]:
    """Return each kind of trouble.

    A hold or a wait stays until it ends. The rest never end, so they stay for a week.
    """
    since, most = now - _WEEK, _MOST_COUNTED + 1

    def of_samples(title: str, scope: str, tone: Tone, ids: list[str]) -> Topic:
        samples = ((key, state.get(SampleRecord, key)) for key in ids[:MOST_LISTED])
        cases = [
            (sample_badge(each).reason or "", Item(key, Page.SAMPLE.address(key), each.simulated))
            for key, each in samples
        ]
        return _topic(title, scope, tone, len(ids), cases)

    def standing(title: str, tone: Tone, release: Release) -> Topic:
        return of_samples(title, "now", tone, state.samples.in_state(release, most))

    def recent(title: str, tone: Tone, concern: str) -> Topic:
        return of_samples(title, "in 7 days", tone, state.samples.of_concern(concern, since, most))

    refused = state.runs.refused(since, most)
    refusals = [
        (run.source.reason or "", Item(run.source.file_name, Page.RUN.address(run.run_id), False))
        for run in refused[:MOST_LISTED]
    ]
    return [
        standing("On hold", Tone.BAD, Release.HELD),
        recent("Out of specification", Tone.BAD, "specification"),
        recent("Needs review", Tone.WARN, "review"),
        _topic("Refused files", "in 7 days", Tone.WARN, len(refused), refusals),
        standing("Provisional", Tone.WAIT, Release.PROVISIONAL),
    ]


def _topic(
    title: str, scope: str, tone: Tone, count: int, cases: Sequence[tuple[str, Item]]
) -> Topic:
    reasons = defaultdict(list)
    for reason, item in cases:
        reasons[reason].append(item)
    shown = f"{_MOST_COUNTED}+" if count > _MOST_COUNTED else str(count)
    return Topic(title, scope, tone, shown, dict(reasons), count > len(cases))
