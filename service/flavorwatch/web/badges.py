"""The word and the colour in which a sample's, a run's or a compound's state is shown."""

from dataclasses import dataclass
from enum import StrEnum

from flavorwatch.flags import faults
from flavorwatch.ledger.outcomes import Release, Verdict
from flavorwatch.ledger.records import CheckRecord, RunRecord, RunStatus, SampleRecord
from flavorwatch.method.amounts import AmountFlag
from flavorwatch.method.results import CompoundResult, CompoundStatus


class Tone(StrEnum):
    """A class in the style sheets. Each has a sign as well as a colour."""

    GOOD = "good"
    WAIT = "wait"
    WARN = "warn"
    BAD = "bad"
    PLAIN = "plain"


@dataclass(frozen=True)
class Badge:
    """A state in a word or two, and its reason."""

    word: str
    tone: Tone
    reason: str | None = None


_CHECKS = {
    Verdict.PASS: ("QC passed", Tone.GOOD),
    Verdict.FAIL: ("QC failed", Tone.BAD),
    Verdict.UNDECIDED: ("QC undecided", Tone.WAIT),
}


def sample_badge(sample: SampleRecord) -> Badge:
    """Return the gravest thing that is true of a sample. It is `Released` only if it may ship."""
    if sample.release is None:
        return Badge("Withdrawn", Tone.BAD, "No run belongs to this sample any longer.")
    if sample.may_ship:
        return Badge("Released", Tone.GOOD, sample.reason)
    if sample.release is Release.HELD:
        return Badge("On hold", Tone.BAD, sample.reason)
    unmet = " ".join(gate.reason for gate in sample.gates if not gate.met)
    if sample.specification is Verdict.FAIL:
        return Badge("Out of specification", Tone.BAD, unmet)
    if sample.release is Release.RELEASED:
        return Badge("Needs review", Tone.WARN, unmet)
    tone = Tone.WAIT if sample.release is Release.PROVISIONAL else Tone.WARN
    return Badge(sample.release.capitalize(), tone, sample.reason)


def run_badge(run: RunRecord, check: CheckRecord | None) -> Badge | None:
    """Return what is to be said of a run itself, if anything."""
    if run.source.status is RunStatus.SUPERSEDED:
        return Badge("Superseded", Tone.PLAIN, "The file has since been completed or opened.")
    if run.export_of:
        return Badge("Second export", Tone.PLAIN, "Another file holds the same injection.")
    if run.excluded:
        return Badge("Excluded", Tone.PLAIN, "A person struck this run from the results.")
    if run.source.status is RunStatus.REFUSED:
        return Badge("Refused", Tone.BAD, run.source.reason)
    if check and check.verdict:
        return Badge(*_CHECKS[check.verdict], check.reason)
    if found := faults(run.findings):
        return Badge("Flagged", Tone.WARN, " ".join(finding.detail for finding in found))
    return None


def compound_badge(result: CompoundResult) -> Badge | None:
    """Return what is to be said of a compound, unless it was found and has no flag.

    A person's integration has a mark of its own.
    """
    flags = [each for each in result.flags if each != AmountFlag.MANUAL_INTEGRATION]
    words = flags if result.status is CompoundStatus.FOUND else [result.status, *flags]
    if not words:
        return None
    tone = Tone.PLAIN if result.status is CompoundStatus.NOT_DETECTED else Tone.WARN
    return Badge(", ".join(words).replace("_", " ").capitalize(), tone, result.reason)
