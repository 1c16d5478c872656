"""A simulated ledger of years of runs, laid out as the daemon would have left it.

One run's records are multiplied in SQL, with their numbers shuffled so that they compress as real
ones do. Its hash chain is not valid, which neither a query nor a commit looks at.
"""

import hashlib
from datetime import datetime

import duckdb

from flavorwatch import Ledger
from flavorwatch.analysis.result import Analysis
from flavorwatch.chromatography.peak import Peak
from flavorwatch.ledger import outcomes, records
from flavorwatch.ledger.compaction import MOST_FILES, write_seal
from flavorwatch.ledger.connection import copy_to
from flavorwatch.ledger.parts import Head, Seal, commit_folder, live_parts, write_part
from flavorwatch.ledger.state import Author
from flavorwatch.ledger.tables import write_tables
from flavorwatch.method.results import CompoundResult, CompoundSignal, CompoundStatus
from flavorwatch.scoring.prediction import Driver, Prediction, PredictionStatus

START = datetime(2020, 1, 1)
COMPOUNDS = ["linalool", *(f"compound {number}" for number in range(29))]
TARGETS = "liking", "sweetness", "sourness", "umami", "intensity"

# Each run is recorded once, and its sample twice: provisional, then released or held.
MULTIPLY = """
CREATE MACRO shaken(x) AS x * (1 + random());
CREATE MACRO id(n) AS md5(n::VARCHAR)[:16];
CREATE MACRO acquired(n) AS TIMESTAMP '2020-01-01' + to_minutes(20 * n);
CREATE MACRO commits(first, last) AS TABLE
SELECT template.* REPLACE (
  6 * (n - 1) + template.seq AS seq,
  CASE kind WHEN 'file' THEN '/runs/S-' || n || '.mzML' WHEN 'sample' THEN 'S-' || n
    ELSE id(n) END AS key,
  sha256(n || kind) AS digest,
  if(kind = 'file', struct_update(file, run_id := id(n)), NULL) AS file,
  if(kind = 'signal', struct_update(signal, analysis := struct_update(signal.analysis,
    peaks := [{'rt_s': shaken(p.rt_s), 'height': shaken(p.height), 'log_height': shaken(1),
      'area': shaken(p.area), 'signal_to_noise': shaken(9), 'width_s': shaken(2)}
      FOR p IN signal.analysis.peaks])), NULL) AS signal,
  if(kind = 'run', struct_update(run, sample_id := 'S-' || n,
    source := struct_update(run.source, file_name := 'S-' || n || '.mzML', sha256 := sha256(id(n)),
      path := '/runs/S-' || n || '.mzML', acquired_at := acquired(n)),
    compounds := [struct_update(c, rt_s := shaken(c.rt_s), height := shaken(c.height),
      area := shaken(c.area), amount := shaken(c.amount)) FOR c IN run.compounds],
    predictions := [struct_update(p, value := shaken(p.value)) FOR p IN run.predictions]
  ), NULL) AS run,
  if(kind = 'sample', struct_update(sample, acquired_at := acquired(n), run_ids := [id(n)],
    release := if(n % 200 = 0 AND sample.release = 'released', 'held', sample.release),
    "values" := MAP {'lot': (n // 5)::VARCHAR},
    results := [struct_update(r, value := shaken(r.value)) FOR r IN sample.results],
    contents := [struct_update(c, amount := shaken(c.amount)) FOR c IN sample.contents]
  ), NULL) AS sample
)
FROM template, range(first, last + 1) AS runs(n) WHERE kind <> 'check' OR n % 10 = 0 ORDER BY seq;
"""


def one_run():
    found, drivers = CompoundStatus.FOUND, tuple(Driver(name, 1.0) for name in COMPOUNDS[:5])
    numbers = {"rt_s": 300.0, "height": 1e5, "area": 1e6, "area_percent": 1.0}
    interval = {"value": 20.0, "lower": 10.0, "upper": 50.0}
    analysis = Analysis(
        2400,
        60.0,
        900.0,
        5000.0,
        peaks=(Peak(300.0, 1e5, 1.0, 1e6, 9.0, 2.0),) * 90,
        signals=tuple(CompoundSignal(name, found, **numbers) for name in COMPOUNDS),
        fingerprint=(0.002,) * 500,
    )
    run = records.RunRecord(
        records.Source("", "", "", START, START, records.RunStatus.PROCESSED, simulated=True),
        signal="0",
        compounds=tuple(CompoundResult(name, found, amount=5.0, **numbers) for name in COMPOUNDS),
        predictions=tuple(
            Prediction("m", "0", target, PredictionStatus.OK, True, drivers=drivers, **interval)
            for target in TARGETS
        ),
    )
    samples = [
        records.SampleRecord(
            release,
            results=tuple(outcomes.Result("m", target, 1, True, **interval) for target in TARGETS),
            contents=tuple(outcomes.Content(name, found, 5.0, "ug/mL") for name in COMPOUNDS),
            conformities=(outcomes.Conformity("linalool", "at least 1", outcomes.Verdict.PASS),),
        )
        for release in (outcomes.Release.PROVISIONAL, outcomes.Release.RELEASED)
    ]
    check = records.CheckRecord(outcomes.Verdict.PASS)
    return [records.FileRecord("", 1, 1), records.SignalRecord(analysis), run, check, *samples]


def append(store, bodies, at=START):
    """Commit some keyed records as they are, with nothing that would follow from them."""
    with store.writing() as state:
        for key, body in bodies:
            state.stage(key, body, Author(at, "benchmark", "simulated"))
        store.commit(state)


def build(folder, runs):
    """Fill a new ledger with one commit for each run. It ends in the usual small files."""
    with Ledger(folder) as ledger:
        layout = ledger.layout
        append(ledger.writer.store, [(str(n), body) for n, body in enumerate(one_run())])
    (template,) = live_parts(layout)
    connection = duckdb.connect()
    connection.execute(f"CREATE TABLE template AS FROM '{template.path}'; {MULTIPLY}")
    for file in (*template.path.parent.glob(f"{1:010}-*"), *layout.state.iterdir()):
        file.unlink()

    def write(tier, first, last):
        def copy(path):
            copy_to(connection, f"FROM commits({first}, {last})", path)
            return Head(6 * last, hashlib.sha256(f"{last}sample".encode()).hexdigest())

        write_part(tier or commit_folder(layout, 6 * first - 5), 6 * first - 5, copy)

    warm = runs - MOST_FILES // 2
    cold = warm - MOST_FILES**2 // 2
    for tier, start, end, step in (
        (layout.cold, 0, cold, MOST_FILES**2),
        (layout.warm, cold, warm, MOST_FILES),
        (None, warm, runs, 1),
    ):
        for before in range(start, end, step):
            write(tier, before + 1, min(before + step, end))
    write_tables(layout, 6 * cold)
    write_seal(layout, Seal(6 * cold, 6 * warm))


def with_state(folder):
    """Open a ledger that `build` made. Its made-up samples are left as they were judged."""
    ledger = Ledger(folder)
    with ledger.writer.store.writing() as state:
        state.rows("DELETE FROM due")
        ledger.writer.store.commit(state)
    return ledger
