"""A table of retention indices, for a library that has none of its own."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from flavorwatch.libraries.entry import Entry, Phase
from flavorwatch.tables.names import compound_key
from flavorwatch.tables.reading import read_table

INDEX_COLUMNS = ("retention_index", "ri", "lri", "kovats", "kovats index")
NAME_COLUMNS = ("compound", "name", "compound name", "common name", "analyte")


def with_indices(library: Sequence[Entry], path: Path) -> list[Entry]:
    """Give each entry the median of a table's indices for it, unless it has its own."""
    table = read_table(path, keys=INDEX_COLUMNS)
    names = table.texts(table.find(*NAME_COLUMNS) or "compound")
    indices = table.numbers(table.find(*INDEX_COLUMNS) or "retention_index").tolist()
    reported = defaultdict(list)
    for name, index in zip(names, indices, strict=True):
        if index > 0:
            reported[compound_key(name)].append(index)

    def indexed(entry: Entry) -> Entry:
        own = reported[compound_key(entry.name)] or reported[compound_key(entry.cas or entry.name)]
        listed: dict[Phase | None, float] = {None: statistics.median(own)} if own else {}
        return replace(entry, indices={**listed, **entry.indices})

    return list(map(indexed, library))
