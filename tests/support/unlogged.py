"""The same mishaps on the current state alone. Writing no log makes them several times as quick."""

from functools import cached_property

from support.mishaps import Mishaps

from flavorwatch import Ledger
from flavorwatch.ledger.outcomes import GateName
from flavorwatch.ledger.records import CheckRecord, DecisionRecord, RunRecord, SampleRecord
from flavorwatch.ledger.store import Store, _numbered


class UnloggedStore(Store):
    def commit(self, state):
        for _ in _numbered(state):
            pass
        state.connection.commit()

    def _unseen(self, state):
        return []


class UnloggedLedger(Ledger):
    @cached_property
    def _store(self):
        return UnloggedStore(self._of_this_format())


class UnloggedMishaps(Mishaps):
    open_ledger, has_log = UnloggedLedger, False

    def shipping(self):
        with self.ledger.current() as state:
            return [each.key for each in state.records(SampleRecord) if each.body.may_ship]

    def views(self, ledger):
        with self.ledger.current() as state:
            decided = {each.key for each in state.records(DecisionRecord)}
        timely = {GateName.HOLD, *[GateName.SPECIFICATION] * self.is_tightened}
        with ledger.current() as state:
            runs, checks, samples = (
                {each.key: each.body for each in state.records(kind)}
                for kind in (RunRecord, CheckRecord, SampleRecord)
            )
        return (
            {
                key: (r.sample_id, r.role, r.values, r.excluded, r.export_of, r.listed, r.compounds)
                for key, r in runs.items()
            },
            {key: check.verdict for key, check in checks.items() if check.verdict},
            {key: sample.contents for key, sample in samples.items() if sample.release},
            {
                (key, gate)
                for key in samples.keys() - decided
                for gate in samples[key].gates
                if gate.name not in timely
            },
        )
