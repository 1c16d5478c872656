"""The signatures that a lot needs, by the lab's rule, and those that it has."""

from dataclasses import replace

from flavorwatch.ledger.outcomes import Gate, GateName, Release, Review, SignOff
from flavorwatch.ledger.records import ReviewRecord, SampleRecord, SignOffRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.wording import listing

TOPIC = "sign-off"


def sign_off_in_force(state: LedgerState) -> SignOff:
    """Return the lab's rule."""
    return (state.find(SignOffRecord, TOPIC) or SignOffRecord()).rule


def signed(
    state: LedgerState, sample_id: str, sample: SampleRecord, earlier: SampleRecord | None
) -> SampleRecord:
    """Add the last gate. A lot that may ship keeps the rule that it met, until it changes."""
    given = (state.find(ReviewRecord, sample_id) or ReviewRecord()).reviews
    reviews = [each for each in given if each.basis == sample.basis]
    names = tuple(dict.fromkeys(each.who for each in reviews))
    rule = sign_off_in_force(state)
    is_unchanged = earlier and earlier.may_ship and earlier.basis == sample.basis
    if earlier and is_unchanged and sample.may_ship and not _lack(earlier.sign_off, reviews):
        rule = earlier.sign_off
    lack, said = _lack(rule, reviews), [f"Signed by {listing(names)}."] if names else []
    if lack and len(reviews) < len(given):
        said.append("A signature has lapsed, as its numbers or gates changed.")
    reason = " ".join([*said, lack]).strip() or "Nobody has signed it, and nobody need."
    gates = {gate.name: gate for gate in sample.gates}
    gates[GateName.SIGN_OFF] = Gate(GateName.SIGN_OFF, not lack, reason)
    sample = replace(sample, gates=tuple(gates.values()), reviewers=names, sign_off=rule)
    if lack and sample.may_ship:
        sample = replace(sample, release=Release.PROVISIONAL, may_ship=False, reason=reason)
    if not sample.may_ship:
        state.grounds.note(TOPIC)
    return sample


def _lack(rule: SignOff, reviews: list[Review]) -> str:
    """Say which signatures are missing under a rule, if any are."""
    people = {each.account for each in reviews if each.account}
    if rule is SignOff.TWO_PEOPLE and len(people) < 2:
        return f"{'A second person' if people else 'Two people'} must sign it, by personal account."
    return "A person must sign it." if rule is SignOff.EVERY_LOT and not reviews else ""
