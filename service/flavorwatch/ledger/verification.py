"""Finding any altered, missing or extra record, by the hash chain, and any damaged file."""

import hashlib
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from flavorwatch.errors import DamagedLedgerError, UserError
from flavorwatch.ledger.compaction import held_still
from flavorwatch.ledger.encoding import chain
from flavorwatch.ledger.gaps import state_head, whole_log
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import Head, Part, commit_folder, live_parts, parts_in
from flavorwatch.ledger.record_files import read_records
from flavorwatch.ledger.records import LibraryRecord, RepairRecord, RunRecord, ScansRecord
from flavorwatch.ledger.scans import read_scans
from flavorwatch.ledger.tables import are_sound
from flavorwatch.scoring.bundle import load_bundle


@dataclass
class Verification:
    """The end of the chain, and a sentence for each fault. A whole ledger has none.

    `repaired` has the losses that were repaired, and `broken` the files that break the chain.
    """

    head: Head = field(default_factory=Head)
    faults: list[str] = field(default_factory=list)
    repaired: list[RepairRecord] = field(default_factory=list)
    broken: list[Part] = field(default_factory=list)


def verify(layout: Layout, *, holding_still: bool = True) -> Verification:
    """Check every record, file, kept scan and bundle of a ledger, which may be live."""
    walk = _Walk()
    found = walk.found
    with held_still(layout) if holding_still else nullcontext():
        try:
            whole_log(layout, state_head(layout))
        except DamagedLedgerError as error:
            found.faults.append(error.cause)
            if not any(layout.sealed.glob("[0-9]*")):
                return found
        for part in live_parts(layout):
            walk.follow(part)
        found.faults += _file_faults(layout)
    for first, last, part in walk.gaps:
        if not all(any(r.first <= n <= r.last for r in found.repaired) for n in (first, last)):
            found.faults.append(f"Records {first} to {last} are missing.")
            found.broken += [part] * (part.first <= last)
    found.faults += _bundle_faults(layout, walk.bundles)
    found.faults += [
        f"The kept scans of run {run_id} are missing or altered."
        for run_id, scans in walk.scans.items()
        if scans.sha256 and read_scans(layout, run_id, scans) is None
    ]
    found.faults += [
        f"The kept library {name} is missing or altered. Add it again."
        for name, sha256 in walk.libraries.items()
        if sha256 and not _has_hash(layout.library(sha256), sha256)
    ]
    found.faults = list(dict.fromkeys(found.faults))
    return found


class _Walk:
    """A walk along the chain, which carries on from each record's own digest after a fault."""

    def __init__(self) -> None:
        self.found = Verification()
        self.gaps: list[tuple[int, int, Part]] = []
        self.bundles: set[str] = set()
        self.scans: dict[str, ScansRecord] = {}
        self.libraries: dict[str, str | None] = {}

    def follow(self, part: Part) -> None:
        found, faults = self.found, []
        try:
            for record, digest in read_records(part.path):
                if record.seq <= found.head.seq:
                    faults.append(f"Record {record.seq} in {part.path} is extra.")
                    continue
                if record.seq > found.head.seq + 1:
                    self.gaps.append((found.head.seq + 1, record.seq - 1, part))
                elif chain(found.head.digest, record) != digest:
                    faults.append(f"Record {record.seq} in {part.path} was altered.")
                found.head = Head(record.seq, digest)
                match record.body:
                    case RunRecord(models=models):
                        self.bundles.update(models)
                    case ScansRecord():
                        self.scans[record.key] = record.body
                    case LibraryRecord(sha256=sha256):
                        self.libraries[record.key] = sha256
                    case RepairRecord():
                        found.repaired.append(record.body)
        except (duckdb.Error, ValueError, KeyError) as error:
            cause = str(error).splitlines()[0]
            faults.append(f"{part.path} is damaged after record {found.head.seq}: {cause}")
        found.faults += faults
        found.broken += [part] * bool(faults)


def _has_hash(file: Path, sha256: str) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == sha256


def _file_faults(layout: Layout) -> list[str]:
    # Listed first, so that a commit made meanwhile is not taken for an extra file.
    files = list(layout.log.rglob("*.parquet"))
    ours = {part.path: part for part in parts_in(layout.log, empty_too=True)}
    faults = [f"{path} does not match its checksum." for path in ours if not ours[path].is_intact()]
    faults += [f"{path} is extra." for path in files if path not in ours]
    faults += [
        f"{folder} has lost its first file."
        for folder in (commit_folder(layout, 0), layout.warm)
        if not any(folder.glob(f"{0:010}-{0:010}-*"))
    ]
    if not are_sound(layout, by_size=False):
        faults.append(f"A file in {layout.tables} is missing or altered.")
    return faults


def _bundle_faults(layout: Layout, versions: set[str]) -> list[str]:
    faults = []
    for version in sorted(versions):
        try:
            if load_bundle(layout.bundles / version).version != version:
                faults.append(f"The kept bundle {version} was altered.")
        except UserError as error:
            faults.append(f"The kept bundle {version} is damaged: {error}")
    return faults
