"""The choices that the command line offers, apart from the libraries that act on them."""

from enum import StrEnum


class FeatureSet(StrEnum):
    """What a model takes from a ledger's runs."""

    COMPOUNDS = "compounds"
    FINGERPRINT = "fingerprint"


class TableQuantity(StrEnum):
    """What the compounds' columns of a table may hold."""

    AMOUNT = "amount"
    HEIGHT = "height"
    AREA = "area"
    AREA_PERCENT = "area_percent"
