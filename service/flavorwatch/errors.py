"""The errors that users see. Each message is one plain line that gives the cause and the remedy."""


class UserError(Exception):
    """A wrong call, configuration, method, sheet, table or bundle."""


class DamagedLedgerError(UserError):
    """A ledger that has lost records, and so releases nothing."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return (
            f"The ledger has a gap, so it releases nothing. {self.cause} "
            "Run `flavorwatch ledger repair`."
        )


class ChangedError(UserError):
    """A save over something newer, which the person has not seen."""

    def __str__(self) -> str:
        return f"{self.args[0]} has changed since you looked, so nothing was saved. Look again."


class RefusedError(Exception):
    """A file that cannot be read as a GC-MS run."""


class IncompleteError(RefusedError):
    """A file whose content stops short: it is still being written, or was cut off."""


def own_fault(error: Exception) -> str:
    """Return the reason for refusing a file on which flavorwatch itself has failed."""
    return f"flavorwatch failed on it ({error!r:.300}); please report this, then use `retry`"
