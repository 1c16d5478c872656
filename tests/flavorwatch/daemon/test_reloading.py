from support.lab import METHOD

from flavorwatch.daemon.reloading import Reloader
from flavorwatch.settings import resolve


def test_a_changed_key_that_needs_a_restart_is_not_passed_over(tmp_path):
    config = tmp_path / "config.toml"
    config.write_text('folder = "old"')
    (tmp_path / "method.toml").write_text(METHOD)
    reloader = Reloader(config, lambda: resolve(config))
    config.write_text('folder = "new"\nmethod = "method.toml"')
    for _ in range(2):
        reloader.poll()
    assert reloader.processing.method.name == "citrus"
    assert reloader.problem == "Restart the daemon to take up the change to folder."
