"""The folders that travel in the wheel as data."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).parent


def bundled(name: Literal["dags", "expectations", "sql"]) -> Path:
    installed = _PACKAGE / "data" / name
    in_checkout = _PACKAGE.parent / name
    return in_checkout if (_PACKAGE.parent / "pyproject.toml").exists() and in_checkout.is_dir() else installed
