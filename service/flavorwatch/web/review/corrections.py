"""What a person can change from the pages: who may, and how a form becomes a call of the ledger."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from werkzeug.datastructures import MultiDict

from flavorwatch.errors import UserError
from flavorwatch.interface.changes import Outcome
from flavorwatch.interface.ledger import Ledger
from flavorwatch.web.review.accounts import AccountRole
from flavorwatch.wording import listing

Form = MultiDict[str, str]


class Call(Protocol):
    """A change that lacks only its reason."""

    def __call__(self, *, reason: str) -> Outcome: ...


@dataclass(frozen=True)
class Correction:
    """`read` gives the change in words, and the call. One that `signs` needs the password again."""

    role: AccountRole
    read: Callable[[Ledger, Form], tuple[str, Call]]
    signs: bool = False


def subjects(form: Form) -> dict[str, str]:
    """Return the lots or the run that a form is about, each with the version that was seen."""
    pairs = [each.partition(" ") for each in form.getlist("subject")]
    if not pairs:
        raise UserError("No lot is ticked. Tick at least one.")
    return {name: version for version, _, name in pairs}


def _run(ledger: Ledger, form: Form) -> tuple[str, str]:
    run_id, *_ = subjects(form)
    with ledger.current() as state:
        if (run := state.runs.find(run_id)) is None:
            raise UserError(f"There is no run {run_id!r}.")
    return run_id, run.title


def _seconds(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise UserError("Give both limits in seconds, or drag them on the chart.")


def _integrate(ledger: Ledger, form: Form) -> tuple[str, Call]:
    (run, title), compound = _run(ledger, form), form["compound"]
    start, end = limits_s = _seconds(form["from_s"]), _seconds(form["to_s"])
    call = partial(ledger.integrate, run, compound, limits_s=limits_s)
    return f"Integrate {compound} in {title} from {start:g} to {end:g} s", call


def _absent(ledger: Ledger, form: Form) -> tuple[str, Call]:
    (run, title), compound = _run(ledger, form), form["compound"]
    return f"Mark {compound} absent in {title}", partial(
        ledger.integrate, run, compound, absent=True
    )


def _undo_integration(ledger: Ledger, form: Form) -> tuple[str, Call]:
    (run, title), compound = _run(ledger, form), form["compound"]
    call = partial(ledger.integrate, run, compound, automatic=True)
    return f"Integrate {compound} in {title} automatically", call


def _drop_point(ledger: Ledger, form: Form, *, restore: bool) -> tuple[str, Call]:
    (run, title), compound = _run(ledger, form), form["compound"]
    what = f"Put {title} back on" if restore else f"Drop {title} from"
    call = partial(ledger.drop_point, run, compound, restore=restore)
    return f"{what} the curve of {compound}", call


def _exclude(ledger: Ledger, form: Form, *, excluded: bool) -> tuple[str, Call]:
    run, title = _run(ledger, form)
    call = partial(ledger.amend, run, excluded=excluded)
    return f"Exclude {title}" if excluded else f"Include {title} again", call


def _relabel(ledger: Ledger, form: Form) -> tuple[str, Call]:
    """Amend only what differs, so that the sheet keeps its say over the rest."""
    run_id, title = _run(ledger, form)
    with ledger.current() as state:
        run = state.runs.get(run_id)
    name, role = form["sample_id"].strip(), form["role"]
    cells = zip(form.getlist("column"), form.getlist("value"), strict=False)
    values = {c.strip(): v.strip() for c, v in cells if c.strip() and v != run.values.get(c, "")}
    labels = {"sample_id": name if name != run.sample_id else "", "role": role * (role != run.role)}
    said = [f"{key} = {text}" for key, text in labels.items() if text]
    said += [f"{key} = {text or 'nothing'}" for key, text in values.items()]
    if not said:
        raise UserError("The label is as it was. Change the sample, the role or a value.")
    call = partial(
        ledger.amend,
        run_id,
        sample_id=labels["sample_id"] or None,
        role=labels["role"] or None,
        values=values,
    )
    return f"Relabel {title}: {', '.join(said)}", call


def _accept(
    ledger: Ledger, form: Form, words: str, *, for_good: bool = False, withdraw: bool = False
) -> tuple[str, Call]:
    (run, title), rt_s, mz = _run(ledger, form), _seconds(form["rt_s"]), form.get("mz", type=int)
    call = partial(ledger.accept, run, rt_s, mz=mz, for_good=for_good, withdraw=withdraw)
    return words.format(f"the component at {rt_s:.1f} s in {title}"), call


def _of_lots(words: str, method: Callable[..., Outcome]) -> Callable[..., tuple[str, Call]]:
    def read(ledger: Ledger, form: Form) -> tuple[str, Call]:
        lots = list(subjects(form))
        return f"{words} {listing(lots, len(lots))}", partial(method, ledger, lots)

    return read


_ANALYST, _REVIEWER = AccountRole.ANALYST, AccountRole.REVIEWER
CORRECTIONS = {
    "integrate": Correction(_ANALYST, _integrate),
    "absent": Correction(_ANALYST, _absent),
    "automatic": Correction(_ANALYST, _undo_integration),
    "drop": Correction(_ANALYST, partial(_drop_point, restore=False)),
    "restore": Correction(_ANALYST, partial(_drop_point, restore=True)),
    "relabel": Correction(_ANALYST, _relabel),
    "exclude": Correction(_ANALYST, partial(_exclude, excluded=True)),
    "include": Correction(_ANALYST, partial(_exclude, excluded=False)),
    "accept": Correction(_REVIEWER, partial(_accept, words="Accept {}, for this lot")),
    "accept-for-good": Correction(
        _REVIEWER, partial(_accept, words="Accept {}, and in all lots like it", for_good=True)
    ),
    "unaccept": Correction(
        _REVIEWER, partial(_accept, words="Withdraw every acceptance of {}", withdraw=True)
    ),
    "hold": Correction(_ANALYST, _of_lots("Hold", Ledger.hold)),
    "withdraw": Correction(
        _REVIEWER, _of_lots("Withdraw any hold, release and signatures from", Ledger.automatic)
    ),
    "release": Correction(_REVIEWER, _of_lots("Release and sign", Ledger.release), signs=True),
    "sign": Correction(_REVIEWER, _of_lots("Sign", Ledger.sign), signs=True),
}
