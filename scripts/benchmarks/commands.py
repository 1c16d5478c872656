"""Every flavorlab command as a process: its time and memory, and how they grow with the rows.

The real tables are those of Colantonio, Ferrão et al. (2022), Keurentjes et al. (2006) and Muroi.
Options are the defaults, but for those shown. Memory is the peak of all its processes together.
Usage: python scripts/benchmarks/commands.py [--jobs N]
"""

import argparse
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import DATA, command_cost, print_table

from flavorlab.analyses.network.simulation import simulate_cross
from flavorwatch.tables.writing import write_csv

USUAL_ROWS, TRAITS = 200, 60
TABLES = DATA / "tables"
TOMATO = "tomato, 209 x 68", TABLES / "flavor/tomato.csv"
ARABIDOPSIS = "Arabidopsis, 162 x 24", TABLES / "qtl_multitrait/phenotypes.csv"
BANANA = "banana, 12 x 109", TABLES / "banana_ripening/volatiles.csv"
OTHERS = " ".join(f"--ignore {name}" for name in ("panel", "liking", "sour", "umami", "intensity"))
SWEETNESS = f"--target sweetness {OTHERS}"
CLASSES = shlex.quote(str(TABLES / "flavor/tomato_compound_classes.csv"))
MARKERS = shlex.quote(str(TABLES / "qtl_multitrait/genotypes.csv"))
FEW_MODELS = "--models default,pls --folds 5 --repeats 1"
SERIAL = {"wrap", "variance", "modules", "network"}
# Each is a command, the options that change its work, its table and the options that describe it.
REAL = [
    ("train", "", TOMATO, SWEETNESS),
    ("wrap", "", TOMATO, SWEETNESS),
    ("compare", FEW_MODELS, TOMATO, SWEETNESS),
    ("learning-curve", "--repeats 1", TOMATO, SWEETNESS),
    ("variance", "", TOMATO, f"{SWEETNESS} --classes {CLASSES} --class-column fig1b_histogram"),
    ("importance", "", TOMATO, SWEETNESS),
    ("modules", "", TOMATO, f"{OTHERS} --ignore sweetness"),
    ("genomic", "", ARABIDOPSIS, f"--target X3.Butenyl --id individual --genotypes {MARKERS}"),
    ("rank", "", TOMATO, f"{SWEETNESS} --id genotype"),
    ("perceptron", "", BANANA, "--target stage"),
    ("fingerprint", "", BANANA, "--target stage"),
    ("sparse", "", TOMATO, SWEETNESS),
    ("panel", "", TOMATO, SWEETNESS),
    ("network", "", TOMATO, ""),
]
SCALED = [("train", "--folds 5"), ("compare", FEW_MODELS), ("sparse", ""), ("network", "")]


def measure(command, table, options, out, jobs):
    models = list((out.parent / "train").glob("*.onnx")) if command == "wrap" else []
    workers = ["--jobs", str(jobs)] if jobs and command not in SERIAL else []
    arguments = command, *models, table, "--out", out, *shlex.split(options), *workers
    return command_cost("flavorlab", *arguments)


def simulated_table(path, rows):
    """Write concentrations that follow a sparse network, and a rating that follows three."""
    random = np.random.default_rng(0)
    logs = simulate_cross(random, rows=10 * USUAL_ROWS, traits=TRAITS, edges=TRAITS).values
    liking = logs[:, :3].sum(axis=1) + random.normal(size=len(logs))
    values = np.column_stack([np.exp(logs / 3), liking])[:rows]
    write_csv(path, [*(f"compound {n}" for n in range(TRAITS)), "liking"], values.round(4))
    return path


def label(command, options):
    return f"`{command} {options}`".replace(" `", "`")


def real_rows(folder, jobs):
    for command, shown, (name, table), columns in REAL:
        wall_s, cpu_s, mb = measure(command, table, f"{shown} {columns}", folder / command, jobs)
        yield label(command, shown), name, f"{wall_s:.1f}", f"{cpu_s:.1f}", f"{mb:.0f}"


def scaled_rows(folder, jobs):
    tables = [simulated_table(folder / f"{n}.csv", n) for n in (USUAL_ROWS, 10 * USUAL_ROWS)]
    for command, shown in SCALED:
        options = f"{shown} --target liking"
        usual, tenfold = (
            measure(command, table, options, folder / f"{command}-{table.stem}", jobs)
            for table in tables
        )
        cells = (f"{wall_s:.1f} s, {mb:.0f} MB" for wall_s, _, mb in (usual, tenfold))
        yield label(command, shown), *cells, f"{tenfold[1] / usual[1]:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, help="worker processes (default: one a core)")
    jobs = parser.parse_args().jobs
    with TemporaryDirectory() as scratch:
        header = ["Command", "Table", "Seconds", "CPU seconds", "Peak MB"]
        print_table(header, real_rows(Path(scratch), jobs))
        sizes = [f"{rows} rows" for rows in (USUAL_ROWS, 10 * USUAL_ROWS)]
        header = [f"Simulated, {TRAITS} compounds", *sizes, "Growth in CPU time"]
        print_table(header, scaled_rows(Path(scratch), jobs))
