"""Faults that need file systems of their own, and so a mount namespace: see `in_own_namespace`."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from support.faults.of_folder import status
from support.faults.rig import ONE_HURRIED_WORKER, Rig, UnavailableError, succeeds


def disk_full_and_then_freed(rig):
    filler = rig.ledger / "filler"
    # With a few blocks to spare, the disk fills at another step of the commit each time.
    for spare_blocks in range(0, 24, 2) if rig.thorough else [4]:
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
        os.truncate(filler, filler.stat().st_size - 4096 * spare_blocks)
        paths = []
        rig.wait_for(lambda: paths.append(rig.acquire()) or "Its disk is full" in status(rig))  # noqa: B023
        rig.reader.check()
        filler.unlink()
        for path in paths:
            rig.await_content(path)
        rig.await_no_problem("ledger")


def share_unmounted_over_a_restart(rig):
    _run("mount", "-t", "tmpfs", "share", rig.instrument)
    rig.await_content(rig.acquire())
    rig.wait_for(lambda: rig.heartbeat.mount_point == str(rig.instrument))
    assert "folder" not in rig.problems
    # What lies under a mount point is an empty folder.
    _run("umount", "--lazy", rig.instrument)
    rig.await_problem("folder", "not mounted")
    rig.stop()
    rig.start()
    rig.wait_for(lambda: "folder lost" in status(rig))
    _run("mount", "-t", "tmpfs", "share", rig.instrument)
    rig.wait_for(lambda: "idle" in status(rig))
    rig.await_content(rig.acquire())


def _run(*command):
    subprocess.run(command, check=True)


def own_namespace(*kinds):
    """Return the command that runs another as root of new namespaces, such as `--mount`."""
    for command in ["unshare", *kinds], ["unshare", "--map-root-user", *kinds]:
        if succeeds(*command, "mount", "-t", "tmpfs", "probe", "/tmp"):
            return command
    raise UnavailableError("needs a mount namespace: root, or unprivileged user namespaces")


def in_own_namespace(folder, *, thorough=False):
    """Make each of these faults in a process whose mounts nobody else sees."""
    paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    subprocess.run(
        [*own_namespace("--mount"), sys.executable, "-m", __name__, folder, str(thorough)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        check=True,
    )


FAULTS = [share_unmounted_over_a_restart, disk_full_and_then_freed]

if __name__ == "__main__":
    small = Rig(Path(sys.argv[1]), ONE_HURRIED_WORKER, thorough=sys.argv[2] == "True")
    small.ledger.mkdir()
    _run("mount", "-t", "tmpfs", "-o", "size=64m", "ledger", small.ledger)
    with small:
        for fault in FAULTS:
            fault(small)
            small.audit()
        small.assert_whole()
