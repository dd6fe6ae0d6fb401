"""When each host may next be asked. The time is kept in a file, so it holds across runs and after a kill."""

import asyncio
import os
import time
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from hashlib import sha256
from pathlib import Path

from weblode.archive.archive import Archive

_LONGEST_RETRY_AFTER = 7 * 86_400  # one wrong header must not shut a host out for good


class Host:
    def __init__(self, archive: Archive, name: str, delay: float) -> None:
        self.turn = asyncio.Lock()
        self.delay = delay
        self.failures = 0  # URLs in a row
        self._file = _folder(archive) / sha256(name.encode()).hexdigest()[:32]
        self._last_request = 0.0
        self.next_allowed = _read(self._file)

    def slow_to(self, delay: float) -> None:
        self.delay = max(self.delay, delay)
        self._put_off(self._last_request + self.delay)

    def rest(self, seconds: float = 0) -> None:
        """From now, for the host's delay or longer."""
        self._last_request = time.time()
        self._put_off(self._last_request + max(self.delay, seconds))

    def _put_off(self, until: float) -> None:
        if until > max(self.next_allowed, time.time()):
            self.next_allowed = until
            # Overwritten at a fixed width and never emptied, so that a kill leaves the old time or the new one.
            descriptor = os.open(self._file, os.O_WRONLY | os.O_CREAT, 0o666)
            try:
                os.write(descriptor, b"%020.6f" % until)
            finally:
                os.close(descriptor)


def prepare_hosts(archive: Archive) -> None:
    """Before a crawl's tasks start: drop the times that have passed."""
    _folder(archive).mkdir(parents=True, exist_ok=True)
    for file in _folder(archive).iterdir():
        if _read(file) < time.time():
            file.unlink(missing_ok=True)


def retry_after(header: str, now: float) -> float:
    """Seconds to wait, from either form of the header; 0 if it is neither."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        if header.replace(".", "", 1).isdecimal():
            seconds = float(header)
        else:
            until = parsedate_to_datetime(header)
            seconds = until.replace(tzinfo=until.tzinfo or UTC).timestamp() - now
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)


def _folder(archive: Archive) -> Path:
    return archive.folder / "hosts"


def _read(file: Path) -> float:
    try:
        return float(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return 0
