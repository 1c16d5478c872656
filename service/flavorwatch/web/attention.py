"""The samples and files that someone should look at, gathered by their reasons."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from flavorwatch.ledger.records import RunRecord, SampleRecord
from flavorwatch.ledger.store import B
from flavorwatch.release.outcomes import Release, reservations
from flavorwatch.web.addresses import Page
from flavorwatch.web.badges import Tone
from flavorwatch.web.mirror import Entry, Mirror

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


def topics(mirror: Mirror, now: datetime) -> list[Topic]:
    """Return each kind of trouble.

    A hold or a wait stays until it ends. The rest never end, so they stay for a week.
    """

    def standing(title: str, tone: Tone, release: Release) -> Topic:
        samples = mirror.in_state(SampleRecord, release, MOST_LISTED)
        cases = [(each.body.reason or "", _sample(each)) for each in samples]
        return _topic(title, "now", tone, _count(mirror, "state = ?", release), cases)

    def recent(
        title: str, tone: Tone, concern: str, kind: type[B], case: Callable[[Entry[B]], _Case]
    ) -> Topic:
        where, values = "concern = ? AND recorded_at >= ?", (concern, now - _WEEK)
        newest = f"{where} ORDER BY recorded_at DESC, at DESC LIMIT {MOST_LISTED}"
        cases = list(map(case, mirror.entries(kind, newest, *values)))
        return _topic(title, "in 7 days", tone, _count(mirror, where, *values), cases)

    return [
        standing("On hold", Tone.BAD, Release.HELD),
        recent("Out of specification", Tone.BAD, "specification", SampleRecord, _reserved),
        recent("Needs review", Tone.WARN, "review", SampleRecord, _reserved),
        recent("Refused files", Tone.WARN, "refused", RunRecord, _refused),
        standing("Provisional", Tone.WAIT, Release.PROVISIONAL),
    ]


_Case = tuple[str, Item]


def _sample(entry: Entry[SampleRecord]) -> Item:
    return Item(entry.key, Page.SAMPLE.address(entry.key), entry.body.simulated)


def _reserved(entry: Entry[SampleRecord]) -> _Case:
    return reservations(entry.body.conformities, entry.body.flags), _sample(entry)


def _refused(entry: Entry[RunRecord]) -> _Case:
    source = entry.body.source
    return source.reason or "", Item(source.file_name, Page.RUN.address(entry.key), False)


def _count(mirror: Mirror, where: str, *values: object) -> int:
    some = f"SELECT 1 FROM records WHERE {where} LIMIT {_MOST_COUNTED + 1}"
    return int(mirror.rows(f"SELECT count(*) FROM ({some})", *values)[0][0])


def _topic(title: str, scope: str, tone: Tone, count: int, cases: Sequence[_Case]) -> Topic:
    reasons = defaultdict(list)
    for reason, item in cases:
        reasons[reason].append(item)
    shown = f"{_MOST_COUNTED}+" if count > _MOST_COUNTED else str(count)
    return Topic(title, scope, tone, shown, dict(reasons), count > len(cases))
