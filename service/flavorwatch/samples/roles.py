"""What a run is for, in the words that labs and their instruments' software use."""

import re
from collections.abc import Collection
from enum import StrEnum

from flavorwatch.errors import UserError
from flavorwatch.tables.table import Table
from flavorwatch.tables.text import suggestion


class Role(StrEnum):
    """The words in `runs.role`. `OTHER` is read and kept, but is no lot and vouches for none."""

    SAMPLE = "sample"
    BLANK = "blank"
    QC = "qc"
    CALIBRATION = "calibration"
    LADDER = "ladder"
    OTHER = "other"


# "Control" and "reference" are left out: to a breeder they are samples, and to a chemist QCs.
_WORDS = {
    Role.SAMPLE: "sample|smp|unknown(sample)?|unk|specimen|unspiked",
    Role.BLANK: "(solvent|method|reagent|matrix|double|fib(er|re)|air)?blank(sample)?|blk|solvent"
    "|wash",
    Role.QC: "(pooled)?qc(check|sample)?|[lmh]qc|qualitycontrol|check(standard|std)?|[ci]cv|cc",
    Role.CALIBRATION: "cal(ib(ration|rant|rator)?)?(standard|std)?|standard|std"
    "|std(bracket(start|end)?|clear|update)(sample)?|(start|end)bracket",
    Role.LADDER: "(n?alkanes?|ri)(ladder|mix|standard|std)|ladder|n?alkanes?",
    Role.OTHER: "other|tune(check)?|res(p|ponse)check|sys(tem)?suit(ability)?|keyword|program"
    "|(matrix|(matrix)?spiked?)(dup(licate)?)?",
}
_ROLE = re.compile("|".join(rf"(?P<{role}>({words})s?\d*)" for role, words in _WORDS.items()))
# LabSolutions numbers its types, and adds what a standard does to the curve: 1:Standard:(I).
_NUMBERED = re.compile(r"\d+\s*:([^:]+)(:.*)?")
_LIKE_A_ROLE = re.compile(r"\b(std|standard|[ck]alib|blan[ck]|qc)|^\d+:[a-z]", re.IGNORECASE)


def role_of(text: str) -> Role | None:
    """Return the role that some words name, such as `Std 3` or `solvent blank`, or None."""
    if numbered := _NUMBERED.fullmatch(text):
        text = numbered[1].casefold().replace("control", "qc")
    match = _ROLE.fullmatch(re.sub(r"[\W_]", "", text).casefold())
    return Role(str(match.lastgroup)) if match else None


def role_named(text: str) -> Role:
    """Return the role that some words must name."""
    if role := role_of(text):
        return role
    hint = suggestion(text, [role.value for role in Role])
    if "control" in text.casefold():
        hint = "Write qc if it checks the measurement, and else sample."
    raise UserError(f"{text!r} is not a role. {hint}")


def role_column(table: Table, besides: Collection[str | None], *, is_worklist: bool) -> str | None:
    """Return the column of roles. Outside a worklist, `type` may hold kinds of fruit instead."""
    if column := table.find("role"):
        return column
    for column in filter(None, map(table.find, ("sample type", "injection type", "type"))):
        words = set(table.texts(column))
        if is_worklist or any(_LIKE_A_ROLE.search(word) or _is_role(word) for word in words):
            return column
    for column in (each for each in table.columns if each not in besides):
        roles = [role_of(text) for text in set(table.texts(column)) if text]
        # Left as a bench value, a misspelt header would make samples of blanks and calibrants.
        if all(roles) and len(set(roles)) > 1:
            raise UserError(
                f"{table.source}, line {table.header_line}: the column {column!r} holds roles. "
                "Name it role."
            )
    return None


def _is_role(word: str) -> bool:
    """Tell whether a word shows that its column holds roles. A fruit's type may be "other"."""
    return role_of(word) not in (None, Role.OTHER)
