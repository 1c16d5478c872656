"""Signatures, and the lab's rule on which lots need them."""

from flavorwatch.errors import UserError
from flavorwatch.ledger.outcomes import GateName, Review, SignOff
from flavorwatch.ledger.records import ReviewRecord, SampleRecord, SignOffRecord
from flavorwatch.processing.change import Change
from flavorwatch.processing.lookup import sample_named
from flavorwatch.release.sign_off import TOPIC


def sign(change: Change, name: str, account: str | None) -> None:
    """Sign a sample that meets every other gate."""
    change.settle()
    sample_id = sample_named(change.state, name)
    sample = change.state.get(SampleRecord, sample_id)
    if unmet := [g for g in sample.gates if not g.met and g.name is not GateName.SIGN_OFF]:
        remedy = "Put that right, or release it with a reason."
        if unmet[0].name is GateName.SPECIFICATION:
            remedy = "No release overrides a specification: correct it, or reject the lot."
        raise UserError(
            f"{sample_id} cannot be signed while its gate {unmet[0].name} is unmet: "
            f"{unmet[0].reason} {remedy}"
        )
    if sample.sign_off is SignOff.TWO_PEOPLE and not account:
        raise UserError(
            "Two people sign each lot here, and --who is no proof of a second. "
            "Sign with --account NAME, or in the review pages."
        )
    add_review(change, sample_id, account)


def add_review(change: Change, sample_id: str, account: str | None) -> None:
    """Record that a person has seen a sample as it is now. Signatures that have lapsed go."""
    basis = change.state.get(SampleRecord, sample_id).basis
    own = Review(change.author.who, account and account.casefold(), basis)
    earlier = (change.state.find(ReviewRecord, sample_id) or ReviewRecord()).reviews
    kept = (each for each in earlier if each.basis == basis and each != own)
    change.put(sample_id, ReviewRecord((*kept, own)))


def withdraw_reviews(change: Change, sample_id: str) -> None:
    """Take a sample's signatures away."""
    if (record := change.state.find(ReviewRecord, sample_id)) and record.reviews:
        change.put(sample_id, ReviewRecord())


def set_sign_off(change: Change, word: str) -> None:
    """Record the lab's rule."""
    try:
        rule = SignOff(word.strip().lower().replace("-", "_").replace(" ", "_"))
    except ValueError:
        raise UserError(f"{word!r} is no rule. Give one of {', '.join(SignOff)}.") from None
    change.put(TOPIC, SignOffRecord(rule))
