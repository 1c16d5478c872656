"""What a column's header suggests that it holds, if not a compound."""

import re

import numpy as np

from flavorwatch.tables.table import ROW_NAMES, Table

_RATING = re.compile(
    r"\b(liking|acceptability|preference|sensory|(after)?taste|scent|smell|odou?r|aroma|flavou?r"
    r"|mouthfeel|umami|astringency|(sweet|sour|bitter)(ness)?|salt(y|iness))\b"
    r"|^(overall )?intensity$"
)
# As in `aroma volatiles`, `linalool odor activity`, `bitter acids` and `sweet esters (ng/g)`.
_CHEMISTRY = re.compile(r"\b(volatiles?|compounds?|activity|oav|acids|esters|area|height)\b")
_CONCENTRATION = re.compile(r"\b([mnuµμ]?(g|mol) ?/|pp[mbt]\b)")
_BRIX = re.compile(r"\b(brix|soluble solids?|ssc|tss)\b")
_ID = re.compile(
    r"(.* )?id|name"
    r"|(individual|genotype|accession|cultivar|variety|line|plant|sample)( ?(id|no|number|name))?"
)
_DESIGN = re.compile(
    r"(panel|panell?ist|judge|season|year|date|day|batch|lot|population|family|block|plot|site"
    r"|location|trial|run|rep|replicate)( ?(no|number|id))?"
)
_BATCH = re.compile(
    r"((harvest|tasting|sensory|growing) )?(panel|session|season|year|vintage|batch|campaign|trial)"
    r"( ?(no|number|id|date))?"
)


def is_batch(header: str) -> bool:
    """Tell whether a header names a season, a panel or a like set of samples rated together."""
    return bool(_BATCH.fullmatch(_words(header)))


def is_id(table: Table, column: str) -> bool:
    """Tell whether a column names its rows, as a first column that counts them does."""
    if column == ROW_NAMES or _ID.fullmatch(_words(column)):
        return True
    first = column == table.columns[0] and table.is_numeric(column)
    return first and bool((np.diff(table.numbers(column)) == 1).all())


def is_design_factor(header: str) -> bool:
    """Tell whether a header names a part of the experiment, such as a batch or a season."""
    return bool(_DESIGN.fullmatch(_words(header)))


def is_brix(header: str) -> bool:
    """Tell whether a header names the soluble solids."""
    return bool(_BRIX.search(_words(header)))


def is_rating(header: str) -> bool:
    """Tell whether a header names what a tasting panel scores."""
    words = _words(header)
    is_chemistry = _CHEMISTRY.search(words) or _CONCENTRATION.search(header)
    return bool(_RATING.search(words)) and not is_chemistry


def _words(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower()
    return " ".join(re.findall(r"[a-z]+|\d+", spaced))
