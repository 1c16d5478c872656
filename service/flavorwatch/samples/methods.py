"""Which of a lab's methods a run is for, by what its sheet, its name and its file say."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import PureWindowsPath

from flavorwatch.method.definition import Method
from flavorwatch.samples.roles import Role
from flavorwatch.samples.vendors import stated_methods
from flavorwatch.wording import listing

# The endings of Agilent's, Shimadzu's, Thermo's and PerkinElmer's own method files.
_INSTRUMENT_ENDING = re.compile(r"\.(m|[ap]mx|qgm|gcm|meth|pmd|mth)$", re.IGNORECASE)
_SAY_WHICH = "Name it in the sheet's method column, or with `flavorwatch amend --set method=NAME`."


@dataclass(frozen=True)
class Clues:
    """A run's label, the method named in its file, and those that any row of its sheet gives."""

    role: Role
    values: Mapping[str, str]
    acquired_with: str | None = None
    in_its_sheet: Collection[str] = ()


@dataclass(frozen=True)
class Assignment:
    """The names of the methods that a run may be for.

    It has one as its `own`, or is a blank that several are `sharing`, or waits with a `doubt`. With
    none of these, it needs no method.
    """

    names: tuple[str, ...]
    doubt: str | None = None
    own: str | None = None
    sharing: tuple[str, ...] = ()


def method_key(name: str) -> str:
    r"""Return what `Lemon oil`, `lemon_oil.toml` and `D:\methods\LEMON-OIL.M` share."""
    if "\\" in name or _INSTRUMENT_ENDING.search(name):
        name = _INSTRUMENT_ENDING.sub("", PureWindowsPath(name).name)
    return re.sub(r"\.toml$|[\s_-]", "", unicodedata.normalize("NFC", name).casefold())


def assign(offered: Sequence[tuple[Method, bool]], clues: Clues) -> Assignment:
    """Assign a run among methods, of which those marked as earlier must be named by its row.

    A blank or a ladder that could be for several serves them all.
    """
    methods, earlier = ([m for m, was in offered if was is kind] for kind in (False, True))
    found = _candidates(methods, earlier, clues)
    if not found.doubt:
        return replace(found, own=found.names[0])
    if clues.role is Role.BLANK and found.names:
        return Assignment(found.names, sharing=found.names)
    is_every_ones = clues.role is Role.LADDER and len(found.names) == len(methods)
    return Assignment(found.names) if is_every_ones or clues.role is Role.OTHER else found


def _candidates(methods: Sequence[Method], earlier: Sequence[Method], clues: Clues) -> Assignment:
    """Choose by the row's method, or else by its acquisition method, or else by the file's."""
    (stated, listed), acquired_with = stated_methods(clues.values), clues.acquired_with
    for word in filter(None, (stated, listed)):
        if names := _named(word, methods) or _named(word, earlier):
            return _one_of(names, f"{word} is the acquisition method of {listing(names)}.")
        if word == stated and not _is_the_instruments(word, acquired_with):
            return _not_given(word, methods)
    # A sheet that calls a method by its name in one row means another method by another name.
    is_other = (stated or listed) and any(_named(word, methods) for word in clues.in_its_sheet)
    if acquired_with and not is_other and (names := _named(acquired_with, methods)):
        return _one_of(names, f"It was acquired with {acquired_with}, as {listing(names)} are.")
    every = tuple(method.name for method in methods)
    if not (acquisition := stated or listed or acquired_with):
        return _one_of(every, f"Nothing says which of {listing(every)} is its method.")
    # A method that lists its acquisition methods is for no others.
    names = tuple(method.name for method in methods if not method.acquisition_methods)
    if len(methods) == 1 and names and not is_other:
        return Assignment(names)
    return Assignment(
        () if is_other and len(methods) == 1 else names,
        f"It waits for the method of {acquisition}, which none of those given ({listing(every)}) "
        "lists in its acquisition_methods. List it in the right one, or name that in the sheet.",
    )


def _named(word: str, methods: Sequence[Method]) -> tuple[str, ...]:
    key = method_key(word)
    by_name = tuple(each.name for each in methods if method_key(each.name) == key)
    if by_name and not _INSTRUMENT_ENDING.search(word):
        return by_name
    listing_it = (each for each in methods if key in map(method_key, each.acquisition_methods))
    return tuple(dict.fromkeys((*by_name, *(each.name for each in listing_it))))


def _is_the_instruments(word: str, acquired_with: str | None) -> bool:
    is_own = acquired_with and method_key(word) == method_key(acquired_with)
    return bool(is_own or _INSTRUMENT_ENDING.search(word) or "\\" in word)


def _one_of(names: tuple[str, ...], why_several: str) -> Assignment:
    doubt = f"It waits for a method. {why_several} {_SAY_WHICH}"
    return Assignment(names, doubt if len(names) > 1 else None)


def _not_given(word: str, methods: Sequence[Method]) -> Assignment:
    """Return the assignment of a run that names an unknown method, which may be a slip."""
    names = {method_key(each.name): each.name for each in methods}
    close = get_close_matches(method_key(word), names, cutoff=0.7)
    return Assignment(
        tuple(names[key] for key in close),
        f"It waits for the method {word}, and only {listing(names.values())} "
        f"{'were' if len(names) > 1 else 'was'} given. Give that method too, or correct the name.",
    )
