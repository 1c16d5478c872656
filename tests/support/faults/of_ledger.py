"""Faults of the ledger, and of the files that the daemon works by."""

import os
import random
import shutil
from pathlib import Path

from filelock import FileLock
from support.faults.rig import UnavailableError
from support.lab import METHOD, flavorwatch, query

import flavorwatch as package
from flavorwatch import Ledger
from flavorwatch.scoring.shipped import find_bundle


def ledger_read_only_for_a_time(rig):
    if not rig.obeys_permissions:
        raise UnavailableError("root writes anywhere, and setpriv cannot take that away here")
    with FileLock(rig.ledger / "locks" / "write"), FileLock(rig.ledger / "locks" / "compact"):
        folders = [Path(folder) for folder, _, _ in os.walk(rig.ledger)]
        for folder in folders:
            folder.chmod(0o555)
    try:
        path = rig.acquire()
        rig.await_problem("ledger", "cannot be written")
        assert not rig.query("FROM runs WHERE file_name = ?", path.name)
    finally:
        for folder in folders:
            folder.chmod(0o755)
    rig.await_content(path)
    rig.await_no_problem("ledger")


def ledger_held_by_a_suspended_command(rig):
    with FileLock(rig.ledger / "locks" / "write"):
        path = rig.acquire()
        rig.await_problem("busy", "Another flavorwatch command")
        checked = flavorwatch("status", "--check", "--ledger", rig.ledger)
        assert "Waiting:  Another flavorwatch command has the ledger" in checked.output
        assert "ledger" not in rig.heartbeat.alarms
    rig.await_content(path)


def backup_of_the_live_ledger_restored_elsewhere(rig):
    before = rig.acquire()
    rig.await_content(before)
    backup, restored = rig.folder / "backup", rig.folder / "restored"
    for _ in range(10 if rig.thorough else 3):
        rig.acquire()
    assert flavorwatch("ledger", "backup", backup, "--ledger", rig.ledger).exit_code == 0
    backup.rename(restored)
    flavorwatch("ledger", "relink", "--ledger", restored)
    assert Ledger(restored).verify().faults == []
    assert query(restored, "FROM runs WHERE file_name = ?", before.name)
    rig.audit()
    if rig.thorough:
        _catches_up_from(rig, restored)
    shutil.rmtree(restored)


def backup_restored_under_the_running_daemon(rig):
    """It needs a rig of its own, whose reader may see records vanish."""
    backup = rig.folder / "earlier"
    assert rig.command("ledger", "backup", backup).returncode == 0
    rig.await_content(path := rig.acquire())
    assert rig.command("amend", path.name, "--hold", "--reason", "smudged").returncode == 0
    rig.await_content(rig.acquire())
    rig.ledger.rename(rig.folder / "replaced")
    backup.rename(rig.ledger)
    rig.await_problem("ledger", "rolled back")
    assert rig.command("certificate", path.stem).returncode == 2
    assert rig.command("ledger", "repair").returncode == 0
    rig.await_no_problem("ledger")
    assert rig.query("SELECT release FROM samples WHERE sample_id = ?", path.stem) == [("held",)]
    rig.await_content(later := rig.acquire())
    assert rig.query("SELECT release FROM samples WHERE sample_id = ?", later.stem) != [("held",)]
    rig.assert_whole()


def commands_beside_a_busy_daemon(rig):
    for number in range(200 if rig.thorough else 4):
        paths = [rig.acquire() for _ in range(3)]
        command = [
            ("maintenance", f"liner {number}"),
            ("process", paths[0]),
            ("status",),
            ("export", rig.folder / "out.csv", "--force"),
        ][number % 4]
        ended = rig.command(*command)
        assert ended.returncode == 0, ended.stderr


def _catches_up_from(rig, restored):
    rig.command("process", rig.instrument, "--ledger", restored)
    runs = "SELECT run_id, status FROM runs ORDER BY ALL"
    assert query(restored, runs) == rig.query(runs)


def method_replaced_by_a_broken_one(rig):
    rig.method.write_text("name = ")
    rig.await_problem("recipe", "last good")
    rig.await_content(path := rig.acquire())
    assert rig.query("SELECT method FROM runs WHERE file_name = ?", path.name) == [("citrus",)]
    rig.method.write_text(METHOD)
    rig.await_no_problem("recipe")


def bundle_replaced_by_a_broken_one(rig):
    settings = rig.config.read_text()
    bundle = shutil.copytree(find_bundle("tomato"), rig.folder / "bundle", dirs_exist_ok=True)
    rig.config.write_text(
        settings.replace("method.toml", "bundle/method.toml") + 'models = ["bundle"]'
    )
    rig.wait_for(lambda: rig.heartbeat.models)
    os.truncate(next(bundle.glob("*.onnx")), 100)
    rig.await_problem("recipe", "last good")
    rig.await_content(path := rig.acquire())
    assert rig.query("FROM predictions JOIN runs USING (run_id) WHERE file_name = ?", path.name)
    rig.config.write_text(settings)
    rig.await_no_problem("recipe")


def corrupt_numba_cache(rig):
    """The quick form spoils one module's kernels, since compiling them all takes long."""
    from numba.core.caching import UserProvidedCacheLocator

    rig.stop()
    cache = rig.folder / "numba"
    for source in Path(package.__file__).parent.iterdir():
        name = UserProvidedCacheLocator.get_suitable_cache_subpath(str(source / "any.py"))
        usual = os.environ.get("NUMBA_CACHE_DIR")
        (cache / name).mkdir(parents=True, exist_ok=True)
        for file in (Path(usual, name) if usual else source / "__pycache__").glob("*.nb[ic]"):
            shutil.copy(file, cache / name)
    rig.environment["NUMBA_CACHE_DIR"] = str(cache)
    spoilt = {}
    for file in cache.glob("*/*.nb[ic]" if rig.thorough else "*/traces.*.nbc"):
        # A power cut leaves a file cut off, or with a block of zeros.
        content = file.read_bytes()
        cut = rig.thorough and random.random() < 0.3
        spoilt[file] = content[:100] if cut else content[:512] + bytes(2048) + content[2560:]
        file.write_bytes(spoilt[file])
    rig.start()
    rig.await_content(rig.acquire())
    assert any(file.read_bytes() != content for file, content in spoilt.items())
    del rig.environment["NUMBA_CACHE_DIR"]


FAULTS = [
    ledger_read_only_for_a_time,
    ledger_held_by_a_suspended_command,
    backup_of_the_live_ledger_restored_elsewhere,
    commands_beside_a_busy_daemon,
    method_replaced_by_a_broken_one,
    bundle_replaced_by_a_broken_one,
    corrupt_numba_cache,
]
