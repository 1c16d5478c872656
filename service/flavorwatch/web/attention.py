"""Every lot that may not ship, and the files that were refused: the worst and newest first."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from flavorwatch.ledger.records import SampleRecord
from flavorwatch.ledger.review_queue import Need
from flavorwatch.ledger.state import LedgerState
from flavorwatch.web.badges import Badge, Tone, sample_badge
from flavorwatch.web.view import View

# Of each topic: how many are shown with their reasons, and how many by name.
MOST_EXPLAINED, MOST_NAMED = 100, 2000
_WEEK = timedelta(days=7)

# Each is a condition on the state's table of samples, and follows `sample_badge`.
_STANDINGS = {
    Badge("On hold", Tone.BAD): "release = 'held'",
    Badge("Out of specification", Tone.BAD): "concern = 'specification' AND release <> 'held'",
    Badge("Needs review", Tone.WARN): "concern = 'review'",
    Badge("Unchecked", Tone.WARN): "release = 'unchecked' AND concern IS NULL",
    Badge("Provisional", Tone.WAIT): "release = 'provisional' AND concern IS NULL",
}
_RELEASED = {Badge("Released", Tone.GOOD): "release = 'released' AND concern IS NULL"}


@dataclass(frozen=True)
class Item:
    """A lot or a file, with the address of its page.

    It is `settled` if a person holds it, and nothing about it has changed for a week.
    """

    name: str
    address: str
    at: datetime | None = None
    reason: str = ""
    simulated: bool = False
    settled: bool = False


@dataclass(frozen=True)
class Topic:
    """One kind of trouble. Its newest `cases` have their reasons, and the `older` only names."""

    title: str
    tone: Tone
    cases: list[Item]
    older: list[Item]
    scope: str = ""

    @property
    def key(self) -> str:
        return self.title.lower().replace(" ", "-")

    @property
    def count(self) -> int:
        return len(self.cases) + len(self.older)

    @property
    def is_cut_short(self) -> bool:
        return self.count >= MOST_NAMED


def topics(view: View) -> list[Topic]:
    """Return each kind of trouble. A lot stays for as long as it may not ship."""
    found = [_of_samples(view, badge, condition) for badge, condition in _STANDINGS.items()]
    files = [
        Item(run.source.file_name, view.links.run(run.run_id), run.at, run.source.reason or "")
        for run in view.state.runs.refused(view.now - _WEEK, MOST_NAMED)
    ]
    cases, older = files[:MOST_EXPLAINED], files[MOST_EXPLAINED:]
    # Before the lots that only wait, since a refused file may be a lot that nobody has seen.
    found.insert(3, Topic("Refused files", Tone.WARN, cases, older, "in 7 days"))
    return found


def standing_of(state: LedgerState, sample_id: str) -> Badge | None:
    """Return a sample's state without its reason, which is quicker than loading its record."""
    standings = _STANDINGS | _RELEASED
    query = f"SELECT {', '.join(standings.values())} FROM samples WHERE sample_id = ?"
    for row in state.rows(query, sample_id):
        return next((badge for badge, holds in zip(standings, row, strict=True) if holds), None)
    return None


def _of_samples(view: View, badge: Badge, condition: str) -> Topic:
    lots = view.state.rows(
        "SELECT sample_id, changed_at < ?"
        " AND (SELECT need FROM queue WHERE sample_id = samples.sample_id) IS ?"
        f" FROM samples WHERE {condition} ORDER BY at DESC, sample_id DESC LIMIT ?",
        *(view.now - _WEEK, Need.NOTHING, MOST_NAMED),
    )
    lots.sort(key=lambda lot: lot[1])  # The settled ones come last.
    cases = []
    for key, settled in lots[:MOST_EXPLAINED]:
        sample, address = view.state.get(SampleRecord, key), view.links.sample(key)
        reason = sample_badge(sample).reason or ""
        cases.append(
            Item(key, address, sample.acquired_at, reason, sample.simulated, bool(settled))
        )
    older = [Item(key, view.links.sample(key)) for key, _ in lots[MOST_EXPLAINED:]]
    return Topic(badge.word, badge.tone, cases, older)
