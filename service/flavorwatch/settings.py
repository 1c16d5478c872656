"""The configuration file, and the command-line options that override it."""

import os
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeFloat, PositiveFloat

from flavorwatch.samples.patterns import check_pattern
from flavorwatch.tables.settings import Section, load_settings


def _one_or_more(given: object) -> object:
    return [given] if isinstance(given, str | Path) else given


class Settings(Section):
    """Everything has a default. `example.toml`, which `init` copies, explains each key."""

    folder: Path | None = None
    ledger: Path = Path("ledger")
    method: Annotated[tuple[Path, ...], BeforeValidator(_one_or_more)] = ()
    models: tuple[str, ...] = ()
    sheets: Path | None = None
    name_patterns: tuple[Annotated[str, AfterValidator(check_pattern)], ...] = ()
    timezone: ZoneInfo | None = None
    lims: Path | None = None
    alerts: tuple[str, ...] = ()
    keep_scans_days: NonNegativeFloat | None = None
    keep_scans_gb: NonNegativeFloat | None = None
    workers: int = Field(default=min(2, os.cpu_count() or 1), ge=1, le=64)
    scan_interval_s: PositiveFloat = 2.0
    unfinished_after_s: PositiveFloat = 120.0
    file_timeout_s: PositiveFloat = 300.0
    serve_host: str = "127.0.0.1"
    serve_port: int = Field(default=8650, ge=1, le=65535)
    serve_url: str | None = None
    serve_certificate: Path | None = None
    serve_key: Path | None = None
    serve_proxy: str | None = None


def resolve(config: Path | None, **options: Any) -> Settings:
    """Return a file's settings, if there is a file, under the options that were given.

    A relative path in the file is taken from the file's own folder.
    """
    settings = Settings()
    if config:
        settings, base = load_settings(Settings, config), config.absolute().parent
        paths = {
            name: base / path.expanduser() for name, path in settings if isinstance(path, Path)
        }
        methods = tuple(base / path.expanduser() for path in settings.method)
        models = tuple(_model_from(base, each) for each in settings.models)
        settings = settings.model_copy(update={**paths, "method": methods, "models": models})
    return settings.model_copy(update={name: value for name, value in options.items() if value})


def split_model(text: str) -> tuple[str, str]:
    """Return the method and the model in `lemon=bundles/aroma`. The method may be left out."""
    method, _, model = text.partition("=")
    return (method.strip(), model.strip()) if model and not Path(text).is_dir() else ("", text)


def _model_from(base: Path, text: str) -> str:
    method, model = ("", text) if (base / text).is_dir() else split_model(text)
    return f"{method}=" * bool(method) + (str(base / model) if (base / model).is_dir() else model)
