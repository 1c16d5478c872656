"""The natural order of class labels, where they have one."""

import re
from collections.abc import Sequence

import numpy as np

from flavorwatch.arrays import Ints

MONTHS = "january february march april may june july august september october november december"
# Words joined by a slash rank alike.
SCALES = (
    "immature/immaturegreen unripe/underripe green maturegreen breaker turning/veraison"
    " halfripe/semiripe/midripe yellow pink lightorange orange lightred red purple blue"
    " mature ripe/redripe/fullripe/fullyripe overripe/overmature senescent rotten",
    "none verylow low/early/poor medium/mid/middle/moderate/fair high/late/good veryhigh/excellent",
    "i ii iii iv v vi vii viii ix x",
    " ".join(f"{month}/{month[:3]}" for month in MONTHS.split()),
)
NUMBER = re.compile(r"(?:^-)?\d+(?:\.\d+)?")


def stage_order(labels: Sequence[str]) -> Ints | None:
    """Return the positions of three or more labels from the earliest stage on, or None.

    Labels are ordered if each has its own numbers ("stage 2", "10 dpa", "2016-09"), or if all are
    words of one scale of ripeness, level or months. Models only try the order, so labels that are
    numbered by chance do no harm.
    """
    numbers = [tuple(map(float, NUMBER.findall(label))) for label in labels]
    words = [re.sub(r"[\W_]|stage", "", label.lower()) for label in labels]
    for ranks in (numbers, *(_ranks(words, scale) for scale in SCALES)):
        if all(ranks) and len(set(ranks)) == len(labels) > 2:
            return np.array(sorted(range(len(labels)), key=ranks.__getitem__))
    return None


def reading_order(labels: Sequence[str]) -> Ints:
    """Return the positions of labels as a table should list them: by stage, or else as given."""
    order = stage_order(labels)
    return np.arange(len(labels)) if order is None else order


def _ranks(words: Sequence[str], scale: str) -> list[tuple[float, ...]]:
    known = {word: (float(i),) for i, step in enumerate(scale.split()) for word in step.split("/")}
    return [known.get(word, ()) for word in words]
