"""A lab's day, lived through the commands."""

import csv
import os
from itertools import count

from support.lab import SPECIFIED, flavorwatch, query, write_run
from support.ledgers import new_ledger
from support.wall import words

HEADER = "file,sample_id,role,linalool"
CALIBRANTS = [f"cal{level},,calibration,{level}" for level in (10, 50, 100)]
DAY = [*CALIBRANTS, "open,,qc,50", "a,A,,", "close,,qc,50"]


class Bench:
    def __init__(self, folder):
        self.folder, self.ledger, self.runs = folder, new_ledger(folder / "ledger"), folder / "runs"
        self.method, self._saves, self.minute = folder / "method.toml", count(1), 0
        self.method.write_text(SPECIFIED)

    def __call__(self, *arguments):
        return flavorwatch(*arguments, "--ledger", self.ledger)

    def amend(self, *arguments):
        return self("amend", *arguments, "--reason", "the reason given", "--who", "night shift")

    def sheet(self, rows=DAY, header=HEADER, name="day.csv", saved=None):
        (path := self.folder / name).write_text("\n".join([header, *rows]) + "\n")
        os.utime(path, (saved or next(self._saves),) * 2)
        return self("samples", "import", path).stderr

    def write(self, name, amount=50, **options):
        self.minute = options.pop("at", self.minute + 20)
        return write_run(self.runs / f"{name}.mzML", amount, **{"minute": self.minute, **options})

    def run(self, *names, **amounts):
        """Inject vials that hold 50, or what their names or `amounts` say, and process them."""
        for name in names:
            self.write(name, amounts.get(name, int(name[3:]) if name[:3] == "cal" else 50))
        return self.process()

    def day(self, rows=DAY, header=HEADER, *, without=(), **amounts):
        self.sheet(rows, header)
        self.run(*(n for row in rows if (n := row.split(",")[0]) not in without), **amounts)

    def process(self):
        return self("process", self.runs, "--method", self.method)

    def query(self, sql, *parameters):
        return query(self.ledger, sql, *parameters)

    def shipping(self):
        shipping = {key for (key,) in self.query("SELECT sample_id FROM samples WHERE may_ship")}
        met = self.query("SELECT sample_id FROM gates GROUP BY 1 HAVING bool_and(met)")
        assert shipping == {key for (key,) in met}
        return shipping

    def unmet(self, sample="A"):
        assert sample not in self.shipping()
        return dict(
            self.query("SELECT gate, reason FROM gates WHERE sample_id = ? AND NOT met", sample)
        )

    def amount(self, sample="A"):
        sql = "SELECT round(amount) FROM sample_compounds WHERE sample_id = ? AND amount > 0"
        return self.query(sql, sample)[0][0]

    def certificate(self, sample="A"):
        self("certificate", sample, "--out", self.folder / "certificate.html", "--force")
        return words(self.folder / "certificate.html")

    def lims(self):
        (folder := self.folder / "lims").mkdir(exist_ok=True)
        self("lims", folder)
        files = (path.read_text().splitlines() for path in sorted(folder.iterdir()))
        return [row for lines in files for row in csv.DictReader(lines)]

    def commits(self):
        return set(self.ledger.glob("log/hot/*/*.parquet"))
