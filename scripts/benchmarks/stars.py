"""Neighbourhood lasso with StARS against the R package huge, on the tomato table's chemistry.

Needs Rscript with huge, from PATH or --rscript. Neither side's time includes starting up.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from timing import DATA, median_seconds, print_table

from flavorlab.analyses.network.stars import stars_graph
from flavorwatch.tables.reading import read_table

HUGE = """
suppressMessages(library(huge))
x <- scale(as.matrix(read.table(commandArgs(TRUE)[1])))
set.seed(1)
select <- function() huge.select(
  huge(x, method = "mb", nlambda = 30, verbose = FALSE),
  criterion = "stars", stars.thresh = 0.1, verbose = FALSE
)
graph <- select()$refit
cat(median(replicate(3, system.time(select())[["elapsed"]])), as.matrix(graph))
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default=shutil.which("Rscript"))
    if not (rscript := parser.parse_args().rscript):
        parser.error("Rscript is not on PATH. Install R with huge, or give --rscript.")
    table = read_table(DATA / "tables" / "flavor" / "tomato.csv")
    chemistry = table.columns[table.columns.index("Soluble solids") :]
    values = np.column_stack([table.numbers(name) for name in chemistry])

    with tempfile.TemporaryDirectory() as folder:
        script, numbers = Path(folder, "huge.R"), Path(folder, "values.txt")
        script.write_text(HUGE)
        np.savetxt(numbers, values)
        output = subprocess.check_output([rscript, script, numbers], text=True)
    huge_seconds, *cells = map(float, output.split())
    theirs = np.reshape(cells, (len(chemistry), -1)) != 0

    ours = stars_graph(values, np.random.default_rng(0))
    (seconds,) = median_seconds(lambda: stars_graph(values, np.random.default_rng(0)))
    row = [
        "StARS, {} x {}".format(*values.shape),
        f"{seconds * 1000:.0f} ms",
        f"{huge_seconds * 1000:.0f} ms",
        f"{huge_seconds / seconds:.0f}x",
        f"{(ours & theirs).sum() / (ours | theirs).sum():.2f}",
    ]
    print_table(["Task", "flavorlab", "huge", "Ratio", "Jaccard index of the graphs"], [row])


if __name__ == "__main__":
    main()
