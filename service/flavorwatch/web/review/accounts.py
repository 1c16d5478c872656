"""Personal accounts. They lie beside the ledger, so that no share or backup of it holds them."""

import os
import re
import secrets
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from flavorwatch.errors import UserError

SHORTEST_PASSWORD = 12
_HASHER = PasswordHasher()
_SCHEMA = "CREATE TABLE IF NOT EXISTS accounts (key TEXT PRIMARY KEY, name, role, hash, stamp)"


class AccountRole(StrEnum):
    """Each may do all that those before it may."""

    CLOSED = "closed"
    VIEWER = "viewer"
    ANALYST = "analyst"
    REVIEWER = "reviewer"


@dataclass(frozen=True)
class Account:
    """A session is good only for as long as the `stamp` stays the same."""

    name: str
    role: AccountRole
    stamp: str

    def may(self, needed: str) -> bool:
        """Tell whether it has a role, or a higher one."""
        roles = list(AccountRole)
        return roles.index(self.role) >= roles.index(AccountRole(needed))


class Accounts:
    """The accounts of one ledger. None is ever deleted, so a name in the history is one person."""

    def __init__(self, ledger: Path) -> None:
        self.folder = ledger.with_name(f"{ledger.name}-accounts")

    def all(self) -> list[Account]:
        """Return every account, by name."""
        rows = self._rows("SELECT name, role, stamp FROM accounts ORDER BY key")
        return [Account(name, AccountRole(role), stamp) for name, role, stamp in rows]

    def find(self, name: str) -> Account | None:
        """Return the account with a name, in any case, unless it is closed."""
        named = (each for each in self.all() if each.name.casefold() == name.casefold())
        return next((each for each in named if each.role is not AccountRole.CLOSED), None)

    def check(self, name: str, password: str) -> Account | None:
        """Return an account if this is its password. An unknown name takes as long to refuse."""
        rows = self._rows("SELECT hash FROM accounts WHERE key = ?", name.casefold())
        try:
            _HASHER.verify(rows[0][0] if rows else _nobodys_hash(), password)
        except (VerificationError, InvalidHashError):
            return None
        return self.find(name)

    def add(self, name: str, role: AccountRole, password: str) -> None:
        """Open an account."""
        if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
            raise UserError(f"{name!r} cannot be a name. Use letters, digits and . _ @ - only.")
        row = name.casefold(), name, role, _hashed(name, password), secrets.token_hex()
        if not self._rows(
            "INSERT OR IGNORE INTO accounts VALUES (?, ?, ?, ?, ?) RETURNING 1", *row
        ):
            raise UserError(f"There is already an account {name}. Choose another name.")

    def set_password(self, name: str, password: str) -> None:
        """Replace an account's password, and end its sessions."""
        self._update(name, hash=_hashed(name, password))

    def set_role(self, name: str, role: AccountRole) -> None:
        """Change an account's role, and end its sessions."""
        self._update(name, role=role)

    def end_sessions(self, name: str) -> None:
        """Log an account out, in every browser."""
        self._update(name)

    def _update(self, name: str, **columns: str) -> None:
        columns["stamp"] = secrets.token_hex()
        setting = ", ".join(f"{column} = ?" for column in columns)
        statement = f"UPDATE accounts SET {setting} WHERE key = ? RETURNING 1"
        if not self._rows(statement, *columns.values(), name.casefold()):
            raise UserError(f"There is no account {name!r}. See `flavorwatch accounts list`.")

    def _rows(self, statement: str, *values: str) -> list[Any]:
        try:
            with closing(sqlite3.connect(self._private_file(), isolation_level=None)) as connection:
                connection.execute(_SCHEMA)
                return connection.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise UserError(f"Cannot use the accounts in {self.folder}: {error}.") from error

    def _private_file(self) -> Path:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        status, file = self.folder.stat(), self.folder / "accounts.sqlite"
        if os.name == "posix" and (status.st_mode & 0o077 or status.st_uid != os.geteuid()):
            raise UserError(
                f"{self.folder} must belong to the ledger's owner, and be closed to all others. "
                "Act as that user, and set its mode to 700."
            )
        if not file.exists():
            file.touch(mode=0o600)
        return file


def _hashed(name: str, password: str) -> str:
    if len(password) < SHORTEST_PASSWORD or password.casefold() == name.casefold():
        raise UserError(
            f"A password needs at least {SHORTEST_PASSWORD} characters, and must not be the name. "
            "A few unrelated words will do."
        )
    return _HASHER.hash(password)


@cache
def _nobodys_hash() -> str:
    return _HASHER.hash(secrets.token_hex())
