"""Windows' rules for files, imposed on this system. That is no test on Windows itself."""

import os
import re
import subprocess
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import psutil
import pytest
from support.lab import Lab

from flavorwatch import Ledger, files
from flavorwatch.ledger import catalog

PROJECT = Path(__file__).parents[2]
ILLEGAL = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)


@pytest.fixture
def windows(monkeypatch):
    """Refuse to replace or delete what is open or read-only, and to write to the latter."""
    real = SimpleNamespace(**vars(os))

    def check(path, *, may_be_open=False, dir_fd=None):
        if real.access(path, os.F_OK, dir_fd=dir_fd):
            status = real.stat(path, dir_fd=dir_fd)
            held = [] if may_be_open else [each.fd for each in psutil.Process().open_files()]
            if not status.st_mode & 0o200 or any(
                os.path.samestat(status, real.fstat(each)) for each in held
            ):
                raise PermissionError(13, "Access is denied", str(path))

    def replace(source, target):
        check(target)
        if Path(target).is_dir() or ILLEGAL.search(Path(target).name):
            raise PermissionError(13, "Access is denied", str(target))
        real.replace(source, target)

    def unlink(path, *, dir_fd=None):
        check(path, dir_fd=dir_fd)
        real.unlink(path, dir_fd=dir_fd)

    def open_file(path, flags, *rest, **options):
        if flags & (os.O_RDWR | os.O_WRONLY):
            check(path, may_be_open=True)
        return real.open(path, flags, *rest, **options)

    for name, rule in ("replace", replace), ("unlink", unlink), ("open", open_file):
        monkeypatch.setattr(os, name, rule)
    for module in files, catalog:
        monkeypatch.setattr(module, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))


def test_a_ledger_is_made_used_backed_up_and_removed(windows, tmp_path):
    Ledger(tmp_path / "ledger").relink()
    lab = Lab(tmp_path)
    lab.calibrate()
    lab.sheet('file,sample_id\na,"CON: 7/8?"')
    lab.inject("a")
    (backup := tmp_path / "backup").mkdir()
    for command in ["board", "--all"], ["ledger", "relink"], ["ledger", "backup", backup]:
        assert lab.run(*command).exit_code == 0
    assert [path for path in lab.ledger.rglob("*") if ILLEGAL.search(path.name)] == []
    with pytest.raises(PermissionError):
        (backup / "ledger.duckdb").unlink()
    files.remove_folder(backup)
    assert not backup.exists()


def test_a_file_is_replaced_once_its_reader_lets_go(windows, tmp_path, monkeypatch):
    (page := tmp_path / "page.html").write_text("old")
    with page.open() as reader:
        monkeypatch.setattr(files, "time", SimpleNamespace(sleep=lambda _: reader.close()))
        with files.replacing(page) as temporary:
            temporary.write_text("new")
        assert reader.closed
    assert page.read_text() == "new"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_sqlite_is_given_a_share_in_the_form_that_it_takes():
    assert files.sqlite_uri(PureWindowsPath(r"\\pc\lab 1\a")) == "file:////pc/lab%201/a"
    assert files.sqlite_uri(PureWindowsPath(r"C:\a")) == "file:///C:/a"


@pytest.mark.skipif(not (PROJECT / ".git").exists(), reason="needs a clone")
def test_a_clone_needs_no_link_and_no_illegal_name():
    listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=PROJECT, text=True)
    paths = [Path(name) for name in listed.split("\0") if name]
    assert [path for path in paths if (PROJECT / path).is_symlink()] == []
    assert [path for path in paths if any(map(ILLEGAL.search, path.parts))] == []
    assert len({str(path).lower() for path in paths}) == len(paths)
