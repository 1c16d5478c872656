"""`integrate`, `drop-point`, `sign` and `sign-off`: a review from the shell."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from flavorwatch.cli.ledgers import opened, report
from flavorwatch.cli.options import Account, Config, Ledger, Reason, Who
from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError

if TYPE_CHECKING:
    from flavorwatch.interface.changes import LedgerChanges, Outcome

_Run = Annotated[str, typer.Argument(help="A run: its file name, sample id or run id.")]
_Compound = Annotated[str, typer.Argument(help="A compound of its method.")]
_Preview = Annotated[bool, typer.Option("--preview", help="Show what would change; save nothing.")]


def integrate(
    run: _Run,
    compound: _Compound,
    reason: Reason,
    start_s: Annotated[
        float | None, typer.Option("--from", metavar="S", help="The peak's start, in seconds.")
    ] = None,
    end_s: Annotated[
        float | None, typer.Option("--to", metavar="S", help="Its end, in seconds.")
    ] = None,
    absent: Annotated[bool, typer.Option("--absent", help="Mark it as not detected.")] = False,
    automatic: Annotated[bool, typer.Option("--automatic", help="Undo either.")] = False,
    preview: _Preview = False,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Set a peak's limits yourself, or mark its compound absent. All that depends on it follows."""
    if (start_s is None) != (end_s is None):
        raise UserError("A peak has two limits. Give both --from and --to.")
    limits_s = None if start_s is None or end_s is None else (start_s, end_s)
    with opened(ledger, config, who) as records:
        _correct(
            records,
            lambda: records.integrate(
                run, compound, reason=reason, limits_s=limits_s, absent=absent, automatic=automatic
            ),
            preview=preview,
        )


def drop_point(
    run: _Run,
    compound: _Compound,
    reason: Reason,
    restore: Annotated[bool, typer.Option("--restore", help="Put the point back.")] = False,
    preview: _Preview = False,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Leave one calibrant out of one compound's curve."""
    with opened(ledger, config, who) as records:
        _correct(
            records,
            lambda: records.drop_point(run, compound, reason=reason, restore=restore),
            preview=preview,
        )


def sign(
    samples: Annotated[list[str], typer.Argument(help="One or more samples.")],
    reason: Reason = "reviewed",
    who: Who = None,
    account: Account = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Sign lots that meet every other gate. `amend --automatic` withdraws the signatures."""
    with opened(ledger, config, who, account=account) as records:
        report(records.sign(samples, reason=reason), records.author)


def sign_off(
    rule: Annotated[str | None, typer.Argument(help="exceptions, every_lot or two_people.")] = None,
    reason: Reason = "",
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Show or choose which lots a person must sign before they ship."""
    with opened(ledger, config, who, create=bool(rule)) as records:
        if rule:
            report(records.set_sign_off(rule, reason=reason), records.author)
        else:
            print(records.sign_off())


def _correct(records: "LedgerChanges", act: Callable[[], "Outcome"], *, preview: bool) -> None:
    with records.rehearsal() if preview else nullcontext():
        outcome = act()
    if outcome.differences:
        print_table(["sample_id", "what", "before", "after"], outcome.differences)
    report(outcome, None if preview else records.author)
