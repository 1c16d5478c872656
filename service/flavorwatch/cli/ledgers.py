"""What the commands on a ledger share: opening it, a progress bar, a summary and an exit status."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError
from flavorwatch.wording import counted, listing, printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from flavorwatch.interface.changes import Outcome
    from flavorwatch.interface.ledger import Ledger


@contextmanager
def opened(
    folder: Path | None,
    config: Path | None,
    who: str | None = None,
    *,
    create: bool = False,
    account: str | None = None,
) -> Iterator["Ledger"]:
    """Yield the ledger that a command's options name. Only `create` starts a new one."""
    from flavorwatch.interface.ledger import Ledger

    if account:
        account = _reviewer(Ledger(folder, config=config).layout.folder, account)
    with (
        _progress_bar() as progress,
        Ledger(
            folder, config=config, who=who, account=account, create=create, progress=progress
        ) as ledger,
    ):
        yield ledger


def password_from_user(*, twice: bool = False) -> str:
    """Ask for a password, or read it from a pipe."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=twice))
    return sys.stdin.readline().rstrip("\r\n")


def _reviewer(folder: Path, name: str) -> str:
    """Return an account's name, if the user knows its password and it may sign."""
    from flavorwatch.web.review.accounts import AccountRole, Accounts

    account = Accounts(folder).check(name, password_from_user())
    if not (account and account.may(AccountRole.REVIEWER)):
        raise UserError(
            "That is not the name and password of a reviewer. See `flavorwatch accounts list`."
        )
    return account.name


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Yield a function that shows how many files are done, if a person is looking."""
    with ExitStack() as stack:

        @cache
        def bar() -> "Progress":
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = *Progress.get_default_columns(), MofNCompleteColumn()
            progress = Progress(*columns, console=Console(stderr=True), transient=True)
            progress.add_task("Reading")
            return stack.enter_context(progress)

        def show(done: int, total: int) -> None:
            if sys.stderr.isatty():
                bar().update(bar().task_ids[0], completed=done, total=total)

        yield show


def report(outcome: "Outcome", author: str | None) -> None:
    """Print the samples that a person's word has changed, or with no `author` would change."""
    rows = [
        (key, state or "has no runs now", "yes" if outcome.may_ship[key] else "no", why)
        for key, (state, why) in outcome.samples.items()
    ]
    if rows:
        print_table(["sample_id", "release", "may_ship", "reason"], rows)
    done = f"Recorded under {author}; {counted(len(rows), 'sample')} changed."
    lines = [done if author else "This is a preview. Nothing was saved."]
    lines += [f"{key} still may not ship. {why}" for key, why in outcome.stopped.items()]
    conclude(outcome.refused, "\n".join(map(printable, lines)))


def note_waiting(waiting: Mapping[Path, str]) -> None:
    """Print which files have no method yet, and why."""
    for reason in dict.fromkeys(waiting.values()):
        names = listing(sorted(path.name for path in waiting if waiting[path] == reason))
        print(printable(f"Note: {names}: {reason}"), file=sys.stderr)


def conclude(refused: Mapping[Path, str], summary: str) -> None:
    """Print the refusals and a summary, and end with status 1 if there was any refusal."""
    for path, reason in sorted(refused.items()):
        print(printable(f"Refused {path}: {reason}"), file=sys.stderr)
    print(summary)
    if refused:
        raise typer.Exit(1)
