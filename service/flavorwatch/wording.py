"""Phrases that messages share."""

from collections.abc import Iterable


def listing(names: Iterable[str], shown: int = 6) -> str:
    """Return the first few names, and how many more there are."""
    every = list(names)
    more = f" and {len(every) - shown} more" if len(every) > shown else ""
    return ", ".join(every[:shown]) + more


def counted(number: int, one: str, many: str = "") -> str:
    """Return a number with its noun, in the singular or the plural."""
    return f"{number} {one if number == 1 else many or f'{one}s'}"


def sentence(text: str) -> str:
    """Return some words with a full stop, so that they do not run into the next."""
    return text if text.endswith((".", "!", "?")) else f"{text}."


def quoted(names: Iterable[str]) -> str:
    """Quote the first few names, and count the rest."""
    return listing(map(repr, dict.fromkeys(names)))


def printable(text: str) -> str:
    """Return text in which nothing can move the cursor or start a line."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    )


class Notes(list[str]):
    """Sentences that tell the user what was done to their tables."""

    def name(self, what: str, names: Iterable[str], remedy: str = "") -> None:
        """Note what happened to some columns, ids or markers, if there are any."""
        if named := quoted(names):
            self.append(f"{what}: {named}. {remedy}".strip())
