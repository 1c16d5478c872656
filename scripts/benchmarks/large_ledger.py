"""A simulated ledger of years of runs, laid out as the daemon would have left it.

One run's records are multiplied in SQL, with their numbers shuffled so that they compress as real
ones do. Its hash chain is not valid, which neither a query nor a commit looks at.
"""

from datetime import datetime

import duckdb

from flavorwatch.analysis.result import Analysis
from flavorwatch.chromatography.peak import Peak
from flavorwatch.ledger import records
from flavorwatch.ledger.layout import COLD, HOT, WARM
from flavorwatch.ledger.store import Store
from flavorwatch.method.results import CompoundResult, CompoundSignal, CompoundStatus
from flavorwatch.release import outcomes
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
  6 * n + template.seq AS seq,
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


def build(folder, runs):
    """Fill a new ledger with one commit for each run."""
    store = Store.create(folder)
    layout = store.layout
    store.append([("", body) for body in one_run()], START, "benchmark", "simulated")
    connection = duckdb.connect()
    connection.execute(
        "CREATE TABLE template AS FROM read_parquet(?, hive_partitioning = false)",
        [str(layout.part(HOT, 1))],
    )
    connection.execute(MULTIPLY)
    layout.part(HOT, 1).unlink()
    first = 1
    for tier, step in (COLD, COLD.span), (WARM, WARM.span), (HOT, 1):
        if tier is HOT:
            (layout.sealed / f"{first - 1:010}").touch()
        while (last := first + step - 1) <= runs:
            path = layout.part(tier, last)
            path.parent.mkdir(exist_ok=True)
            connection.execute(
                f"COPY (FROM commits({first}, {last})) TO '{path}' (COMPRESSION zstd)"
            )
            first = last + 1
    return layout
