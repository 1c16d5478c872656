"""Which specifications a lot must meet, given the product and the customers on its sheet."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from flavorwatch.method.definition import Method, Specification
from flavorwatch.method.derived import compounds_in
from flavorwatch.method.specification import name_key
from flavorwatch.release.specifications import strictest
from flavorwatch.tables.table import column_key
from flavorwatch.tables.text import suggestion
from flavorwatch.wording import listing

__all__ = [
    "CUSTOMER_COLUMNS",
    "PRODUCT_COLUMNS",
    "Gap",
    "Requirements",
    "name_key",
    "requirements_of",
]

PRODUCT_COLUMNS = frozenset({"product", "productname"})
CUSTOMER_COLUMNS = frozenset({"customer", "customers", "customername", "client"})
# One firm may both sell to the lab and buy from it.
_SOURCE = re.compile("supplier|vendor|grower|producer|manufacturer|source|origin")


class Gap(NamedTuple):
    """Why a lot lacks the limits that it needs. With no `customer`, that holds for all of them."""

    reason: str
    customer: str | None = None


@dataclass(frozen=True)
class Requirements:
    """The limits on one lot, from some versions of its methods.

    Its product and its customers are spelt as the method spells them.
    """

    methods: tuple[Method, ...] = ()
    product: str | None = None
    customers: tuple[str, ...] = ()
    specifications: list[Specification] = field(default_factory=list)
    gaps: tuple[Gap, ...] = ()

    @property
    def knows_product(self) -> bool:
        """Whether a method names the lot's product, which is then no slip of the pen."""
        known = [product for method in self.methods for product in method.all_products]
        return bool(self.product) and _is_among(self.product, known)

    @property
    def on_compounds(self) -> list[Specification]:
        """The specifications, with each on a derived value repeated for its compounds."""
        return [
            each.model_copy(update={"compound": name}) if name != each.compound else each
            for each in self.specifications
            if each.compound
            for method in self.methods
            for name in compounds_in(each.compound, method.derived)
        ]


def requirements_of(methods: Sequence[Method], rows: Sequence[Mapping[str, str]]) -> Requirements:
    """Return what a lot must meet. `rows` are the sheet's values for each of its runs."""
    spelt = {name_key(n): n for m in methods for n in (*m.all_products, *m.all_customers)}

    def distinct(names: Iterable[str]) -> list[str]:
        stated = {name_key(name): name for name in sorted(names)}
        return [spelt.get(key, stated[key]) for key in sorted(stated) if key]

    products = distinct(products_in(rows))
    cells = _cells(rows, CUSTOMER_COLUMNS)
    customers = distinct(name.strip() for cell in cells for name in cell.split(";"))
    applying, gaps = [], list[Gap]()
    for name in dict.fromkeys(method.name for method in methods):
        versions = [method for method in methods if method.name == name]
        known = distinct(product for method in versions for product in method.all_products)
        # A method for one product alone need not be told which it is.
        taken = products or (known if len(known) == 1 else [])
        chosen = [
            [
                each.model_copy(update={"customer": spelt.get(name_key(each.customer or ""))})
                for each in method.specifications
                if _is_among(each.product, taken) and _is_among(each.customer, customers)
            ]
            for method in versions
        ]
        applying += chosen
        gaps += _misheaded(versions, rows, products, customers)
        if fault := known and _product_fault(taken, known):
            gaps.append(Gap(fault))
        else:
            own = [each for version in chosen for each in version]
            gaps += _customer_gaps(versions, taken[0] if known else None, customers, own)
    product = " and ".join(products) or None
    return Requirements(tuple(methods), product, tuple(customers), strictest(applying), tuple(gaps))


def products_in(rows: Sequence[Mapping[str, str]]) -> list[str]:
    """Return the products that some runs' rows name."""
    return [name for name in _cells(rows, PRODUCT_COLUMNS) if name_key(name)]


def _cells(rows: Sequence[Mapping[str, str]], columns: frozenset[str]) -> Iterator[str]:
    return (text for row in rows for name, text in row.items() if column_key(name) in columns)


def _is_among(name: str | None, names: Iterable[str]) -> bool:
    return name is None or name_key(name) in map(name_key, names)


def _misheaded(
    versions: Sequence[Method],
    rows: Sequence[Mapping[str, str]],
    products: Sequence[str],
    customers: Sequence[str],
) -> Iterator[Gap]:
    """Yield each column that seems to name the product or the customer under another header.

    Passed over, it would leave the lot with laxer limits than its own.
    """
    known = {name_key(each) for method in versions for each in method.all_customers}
    has_products = any(method.all_products for method in versions)
    for column, text in sorted({cell for row in rows for cell in row.items()}):
        key = column_key(column)
        if has_products and not products and get_close_matches(key, ["product"], cutoff=0.85):
            what = "product"
        elif not (customers or _SOURCE.search(key)) and known & {*map(name_key, text.split(";"))}:
            what = "customer"
        else:
            continue
        yield Gap(
            f"It names no {what}, though its column {column!r} says {text}. "
            f"Head that column {what}, or fill in one that is."
        )


def _product_fault(products: Sequence[str], known: Sequence[str]) -> str | None:
    if not products:
        return (
            f"It names no product, and the method has limits for {listing(known)}. "
            "Fill in the sheet's column product."
        )
    if len(products) > 1:
        return f"Its runs name different products, {' and '.join(products)}. Correct the sheet."
    if not _is_among(products[0], known):
        return _unknown("product", products[0], known)
    return None


def _customer_gaps(
    versions: Sequence[Method],
    product: str | None,
    customers: Sequence[str],
    applying: Sequence[Specification],
) -> Iterator[Gap]:
    """Yield each customer that is unknown, or for which the product has no limits."""
    known = [customer for method in versions for customer in method.all_customers]
    # Limits that are for every product do not stand in for a product's own, if it has any.
    has_own = product and any(
        each.product and _is_among(each.product, [product])
        for method in versions
        for each in method.specifications
    )
    covered = {each.customer for each in applying if each.product or not has_own}
    of = f" of {product}" if has_own else ""
    for customer in customers if known else ():
        if not _is_among(customer, known):
            yield Gap(_unknown("customer", customer, known), customer)
        elif not covered & {None, customer}:
            yield Gap(f"No specification{of} is for {customer}. Add one to the method.", customer)
    if known and not customers and not covered:
        yield Gap(
            f"It names no customer, and every specification{of} is for one. "
            "Fill in the sheet's column customer."
        )


def _unknown(what: str, name: str, known: Sequence[str]) -> str:
    return (
        f"The {what} {name!r} has no specification. {suggestion(name, known)} "
        f"Correct the sheet, or add the {what} to the method."
    )
