"""Which of a site's lists an hourly poll reads: those that bring news each hour, and the others in turn."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from weblode.base.filesystem.files import write_whole
from weblode.pipelines.digest.watch.frontier import Frontier, Source

HOUR = 3600
# Both were set by judgement.
BUSY_FOR = 48 * HOUR  # after a list last named something new
BUSY_WEIGHT = 24  # so a quiet list that has waited a day goes before a busy one
FORGOTTEN_AFTER = 14 * 24 * HOUR


class Rota:
    """Remembered in a cache. Without it, a poll starts from the lists' own order."""

    def __init__(self, file: Path) -> None:
        self._file, self._now = file, time.time()
        try:
            self._read_at, self._news_at = json.loads(file.read_bytes())
        except (FileNotFoundError, ValueError):
            self._read_at, self._news_at = {}, {}

    def lists(self, frontier: Frontier) -> Iterator[Source]:
        """The most overdue first, also among those that the frontier gains meanwhile."""
        waiting: list[Source] = []
        while waiting := waiting + list(frontier.lists()):
            waiting.remove(source := max(waiting, key=self._overdue))
            self._read_at[source.url] = self._now
            yield source

    def note_news(self, url: str) -> None:
        self._news_at[url] = self._now

    def save(self) -> None:
        since = self._now - FORGOTTEN_AFTER
        kept = [{url: at for url, at in times.items() if at > since} for times in (self._read_at, self._news_at)]
        write_whole(self._file, json.dumps(kept).encode())

    def _overdue(self, source: Source) -> float:
        is_busy = source.kind == "feed" or self._now - self._news_at.get(source.url, 0) < BUSY_FOR
        waited: float = self._now - self._read_at.setdefault(source.url, self._now - HOUR)
        return waited * (BUSY_WEIGHT if is_busy else 1)
