import re
import shutil

import duckdb
import pytest
from support.lab import flavorwatch, query
from support.ledgers import copy_ledger
from support.records import compact_fully, note, open_store

from flavorwatch import Ledger
from flavorwatch.errors import UserError
from flavorwatch.ledger.connection import write_query
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import Head, empty_file, live_parts


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    store = open_store(tmp_path_factory.mktemp("original"))
    for number in range(35):
        note(store, number)
        if number == 31:
            compact_fully(store.layout)
    store.close()
    return store.layout


@pytest.fixture
def layout(original, tmp_path):
    return Layout(copy_ledger(original.folder, tmp_path / "ledger"))


def holding(layout, seq):
    return next(part for part in live_parts(layout) if part.first <= seq <= part.last)


def forge(part, select):
    """Rewrite a file, and give it the name that suits its new content."""
    query = f"WITH t AS (FROM '{part.path}') {select}"
    write_query(duckdb.connect(), part.path.parent, part.first, Head(part.last, part.link), query)
    part.path.unlink()


ALTER = "SELECT * REPLACE (if(seq = 7, struct_update(maintenance, work := 'x'), maintenance) AS maintenance) FROM t"  # noqa: E501
DAMAGES = {
    "Record 7 .* was altered": lambda at: forge(holding(at, 7), ALTER),
    "Record 35 .* was altered": lambda at: forge(
        holding(at, 35), "SELECT * REPLACE ('x' AS who) FROM t"
    ),
    "Records 9 to 9 are missing": lambda at: forge(holding(at, 9), "FROM t WHERE seq <> 9"),
    "Records 1 to 32 are missing": lambda at: holding(at, 1).path.unlink(),
    "Records 33 to 33 are missing": lambda at: holding(at, 33).path.unlink(),
    "Records 35 to 35 are missing": lambda at: holding(at, 35).path.unlink(),
    "copy.parquet is extra": lambda at: shutil.copy(
        holding(at, 34).path, holding(at, 34).path.with_stem("copy")
    ),
    "is damaged after record 33": lambda at: holding(at, 34).path.write_bytes(b"PAR1"),
    "has lost its marker": lambda at: shutil.rmtree(at.sealed),
    "has lost its first file": lambda at: empty_file(at.warm).unlink(),
}


@pytest.mark.parametrize("fault", DAMAGES)
def test_damage_is_found_and_named_and_can_be_repaired(layout, fault):
    assert flavorwatch("ledger", "verify", "--ledger", layout.folder).exit_code == 0
    DAMAGES[fault](layout)
    result = flavorwatch("ledger", "verify", "--ledger", layout.folder)
    assert result.exit_code == 1
    assert re.search(fault, result.output)
    assert flavorwatch("ledger", "repair", "--ledger", layout.folder).exit_code == 0
    note(open_store(layout.folder), "after")
    assert query(layout.folder, "FROM maintenance WHERE work = 'after'")
    assert Ledger(layout.folder).verify().faults == []


def test_any_flipped_byte_is_found(layout):
    for part in empty_file(layout.warm), holding(layout, 35).path:
        content = part.read_bytes()
        for position in range(7, len(content), len(content) // 4):
            part.write_bytes(
                content[:position] + bytes([content[position] ^ 1]) + content[position + 1 :]
            )
            assert Ledger(layout.folder).verify().faults
        part.write_bytes(content)


def test_a_backup_stands_alone_and_can_be_written_to(layout, tmp_path):
    Ledger(layout.folder).back_up(tmp_path / "backup")
    shutil.rmtree(layout.folder)
    assert query(tmp_path / "backup", "SELECT count(*) FROM maintenance") == [(35,)]
    restored = open_store(shutil.move(tmp_path / "backup", layout.folder))
    note(restored, "after")
    assert query(layout.folder, "SELECT count(*) FROM maintenance") == [(36,)]
    assert Ledger(layout.folder).verify().faults == []


def test_no_backup_is_made_of_a_damaged_ledger_or_over_other_files(layout, original, tmp_path):
    with pytest.raises(UserError, match="not empty"):
        Ledger(layout.folder).back_up(original.folder)
    holding(layout, 33).path.unlink()
    with pytest.raises(UserError, match="has a gap"):
        Ledger(layout.folder).back_up(tmp_path / "backup")
    assert not (tmp_path / "backup").exists()
