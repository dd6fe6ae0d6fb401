"""Which URLs the archive already holds."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weblode.base.filesystem.files import dataset
from weblode.base.urls import SCHEME_AND_WWW, page_key
from weblode.content.archive.archive import Archive
from weblode.content.archive.index import SCHEMA


class KnownUrls:
    """Kept as sorted 64-bit hashes, since years of a hundred sites are tens of millions of URLs."""

    def __init__(self, archive: Archive, sites: Iterable[str], tried_on: date | None = None) -> None:
        """A URL that got any answer for the day `tried_on` is known too, even one that is gone."""
        hosts = pa.array([host for site in sites for host in (site, f"www.{site}")], pa.string())
        answered = (
            (pc.field("status") == 200) | (pc.field("day") == tried_on) if tried_on else pc.field("status") == 200
        )
        wanted = pc.field("host").isin(hosts) & answered & (pc.field("purpose") != "visit")
        hashes = [np.empty(0, np.int64)]
        for batch in dataset(archive.index_files(), SCHEMA).to_batches(columns=["url"], filter=wanted):
            urls = batch["url"].unique()  # most rows are of lists, which each poll captures again
            keys = pc.replace_substring_regex(urls, SCHEME_AND_WWW.pattern, "").to_pylist()
            hashes.append(np.fromiter(map(hash, keys), np.int64))
        self._hashes = np.sort(np.concatenate(hashes))

    def __contains__(self, url: str) -> bool:
        wanted = hash(page_key(url))
        place = self._hashes.searchsorted(wanted)
        return bool(place < len(self._hashes) and self._hashes[place] == wanted)
