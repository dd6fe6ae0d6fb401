"""The folder that holds all state."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from weblode.base.assets import Assets
    from weblode.base.filesystem.files import StoredPath
    from weblode.settings import Settings

DEFAULT_HOME = "~/weblode"


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(Path(os.environ.get("WEBLODE_HOME") or DEFAULT_HOME).expanduser().resolve())

    @property
    def archive(self) -> "StoredPath":
        return self._storage_root() / "archive"

    @property
    def lake(self) -> "StoredPath":
        return self._storage_root() / "lake"

    @property
    def warehouse(self) -> Path:
        return self.path / "warehouse.db"

    @property
    def airflow(self) -> Path:
        return self.path / "airflow"

    @property
    def cache(self) -> Path:
        """Whatever is in it is made again when it is missed."""
        return self.path / "cache"

    @property
    def settings_file(self) -> Path:
        return self.path / "weblode.toml"

    def settings(self) -> "Settings":
        from weblode.settings import load_settings  # commands that read no settings start sooner without it

        return load_settings(self.settings_file)

    def assets(self) -> "Assets":
        from weblode.base.assets import Assets

        return Assets.from_home(self.path, self.settings().list_encoding)

    def locate(self, address: str) -> "StoredPath":
        """What a setting names: a path that is absolute or relative to the home, or an `hdfs://` address."""
        return self.settings().storage.locate(self.path, address)

    def reader_key(self) -> bytes:
        """The key of anonymous readers' hashes. Losing it gives every such reader a new id."""
        return self.secret("reader-key").encode()

    def secret(self, name: str) -> str:
        """A random value, made on first use and readable by the owner alone."""
        path = self.path / "secrets" / name
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(secrets.token_hex(32))
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):  # of two first uses at once, one wins and both read its value
                    os.link(draft.name, path)
        return path.read_text()

    def _storage_root(self) -> "StoredPath":
        try:
            status = self.settings_file.stat()
        except FileNotFoundError:
            return self.path
        return _configured_root(self, (status.st_mtime_ns, status.st_size))


@lru_cache
def _configured_root(home: Home, _file_version: tuple[int, int]) -> "StoredPath":
    """Every path in the lake starts here, so the settings are read again only when their file has changed."""
    storage = home.settings().storage
    return storage.locate(home.path, storage.root)
