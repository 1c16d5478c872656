"""`serve` and `accounts`: the review pages, and who gets in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from flavorwatch.cli.ledgers import opened, password_from_user
from flavorwatch.cli.options import Config, Ledger
from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError

if TYPE_CHECKING:
    from flavorwatch.web.review.accounts import Accounts

Name = Annotated[str, typer.Argument(help="The person's name, as the history will show it.")]
Role = Literal["viewer", "analyst", "reviewer"]
_ROLES = "A viewer looks, an analyst also corrects and holds, a reviewer also releases and signs."


def serve(
    host: Annotated[
        str | None, typer.Option(metavar="IP", help="Listen here.  [default: 127.0.0.1]")
    ] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=65535, help="[default: 8650]")
    ] = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Serve the review pages: the queue, the evidence, corrections, sign-off and trends."""
    from flavorwatch.daemon.systemd import notify, start_logging
    from flavorwatch.settings import resolve
    from flavorwatch.web.review.address import Address
    from flavorwatch.web.review.app import create_app
    from flavorwatch.web.review.server import Server

    address = Address.of(resolve(config, serve_host=host, serve_port=port))
    has_accounts = bool(_accounts(ledger, config).all())
    start_logging()
    server = Server(create_app(ledger, config, address), address)
    print(f"Serving {address.url}", flush=True)
    if not has_accounts:
        print("Nobody can log in yet. Run: flavorwatch accounts add NAME --role reviewer")
    notify("READY=1")
    server.run()


def add(
    name: Name,
    role: Annotated[Role, typer.Option(help=_ROLES)],
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Open a personal account. It asks for the password, or reads it from a pipe."""
    from flavorwatch.web.review.accounts import AccountRole

    _accounts(ledger, config).add(name, AccountRole(role), password_from_user(twice=True))
    print(f"{name} can now log in, with the role {role}.")


def password(name: Name, ledger: Ledger = None, config: Config = None) -> None:
    """Give an account a new password."""
    _accounts(ledger, config).set_password(name, password_from_user(twice=True))
    print(f"{name} has a new password, and is logged out.")


def role(
    name: Name,
    role: Annotated[Role, typer.Argument(help=_ROLES)],
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Change an account's role, or open a closed one again."""
    from flavorwatch.web.review.accounts import AccountRole

    _accounts(ledger, config).set_role(name, AccountRole(role))
    print(f"{name} now has the role {role}, and is logged out.")


def close(name: Name, ledger: Ledger = None, config: Config = None) -> None:
    """Shut an account out at once. Its name stays taken, since the history has it."""
    from flavorwatch.web.review.accounts import AccountRole

    _accounts(ledger, config).set_role(name, AccountRole.CLOSED)
    print(f"{name} can no longer log in.")


def list_accounts(ledger: Ledger = None, config: Config = None) -> None:
    """List the accounts and their roles."""
    accounts = _accounts(ledger, config).all()
    print_table(("name", "role"), ((each.name, each.role) for each in accounts))


def _accounts(ledger: Path | None, config: Path | None) -> "Accounts":
    from flavorwatch.web.review.accounts import Accounts

    with opened(ledger, config) as records:
        layout = records.layout
    layout.version()
    if not layout.is_writable():
        raise UserError(f"This user may not write to {layout.folder}. Act as its owner.")
    return Accounts(layout.folder)
