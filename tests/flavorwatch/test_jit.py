import numba.core.caching
import pytest

from flavorwatch.jit import kernel


def double(x):
    return 2 * x


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_compiled_afresh_and_mended(tmp_path, monkeypatch, pattern):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel(double)(2) == 4
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(file.read_bytes()[:40])
    assert kernel(double)(3) == 6
    mended = kernel(double)
    assert mended(4) == 8
    assert mended.stats.cache_hits


def test_machine_code_with_a_changed_byte_is_not_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    kernel(double)(2)
    (file,) = tmp_path.rglob("*.nbc")
    content = bytearray(file.read_bytes())
    content[600] ^= 1
    file.write_bytes(content)
    fresh = kernel(double)
    assert fresh(3) == 6
    assert not fresh.stats.cache_hits


def test_runs_with_no_folder_to_write_to(monkeypatch):
    def read_only(_):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", read_only)
    assert kernel(double)(2) == 4


def test_runs_when_the_disk_is_full(tmp_path, monkeypatch):
    attempts = []

    def full(_, path):
        attempts.append(path)
        raise OSError("No space left on device")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.core.caching.IndexDataCacheFile, "_open_for_write", full)
    assert kernel(double)(2) == 4
    assert attempts
