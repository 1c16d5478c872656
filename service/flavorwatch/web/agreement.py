"""The charts of the models in use against the true values, as data for `agreement.js`."""

from typing import Any

from flavorwatch.ledger.outcomes import Pair
from flavorwatch.ledger.records import AgreementRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.processing.truth import latest_pairs
from flavorwatch.scoring.agreement import covers
from flavorwatch.scoring.inputs import label_key
from flavorwatch.web.addresses import Links


def agreement_charts(state: LedgerState, links: Links) -> list[dict[str, Any]]:
    """Return a chart for each target, of a model in use, that has true values."""
    subjects = state.rows("SELECT subject FROM agreements WHERE in_use ORDER BY subject")
    return [_chart(state, subject, links) for (subject,) in subjects]


def _chart(state: LedgerState, subject: str, links: Links) -> dict[str, Any]:
    record, pairs = state.get(AgreementRecord, subject), latest_pairs(state, subject)
    return {
        "target": record.target,
        "model": f"{record.model} {record.model_version[:6]}",
        "simulated": record.simulated,
        "ranking": any(pair.prediction.ranking_only for pair in pairs.values()),
        "figures": str(record.figures),
        "alert": record.figures.alert,
        "points": [_point(sample_id, pair, links) for sample_id, pair in pairs.items()],
    }


def _point(sample_id: str, pair: Pair, links: Links) -> dict[str, Any]:
    given = pair.prediction
    return {
        "name": sample_id,
        "address": links.sample(sample_id),
        "predicted": given.value if given.label is None else label_key(given.label),
        "lower": given.lower,
        "upper": given.upper,
        "true": pair.true if given.label is None else label_key(pair.true_label),
        "outside": covers(given, pair.true) is False,
    }
