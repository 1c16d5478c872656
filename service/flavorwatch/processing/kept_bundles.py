"""The bundles that a ledger's runs were given, kept so that later results can use them."""

from pathlib import Path

from flavorwatch.files import replacing, sync
from flavorwatch.scoring.bundle import Bundle, load_bundle


class KeptBundles:
    """Bundles by version."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loaded: dict[str, Bundle] = {}

    def add(self, bundle: Bundle) -> str:
        """Take in a bundle, and return its version."""
        self._loaded[bundle.version] = bundle
        return bundle.version

    def write(self, version: str) -> None:
        """Copy a bundle into the ledger. From memory, since its own folder may have changed."""
        if not (self._folder / version).is_dir():
            partial = self._folder / f".{version}.tmp"
            for name, content in self._loaded[version].files.items():
                with replacing(partial / name, durable=True) as temporary:
                    temporary.write_bytes(content)
            partial.rename(self._folder / version)
            sync(self._folder)

    def get(self, version: str) -> Bundle:
        """Return a kept bundle."""
        if version not in self._loaded:
            self._loaded[version] = load_bundle(self._folder / version)
        return self._loaded[version]
