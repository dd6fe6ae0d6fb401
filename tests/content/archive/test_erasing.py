import gzip
from collections import Counter
from datetime import UTC, datetime, timedelta

import pyarrow.compute as pc
import pytest

from weblode.content.archive.archive import Archive
from weblode.content.archive.erasing import erase_captures
from weblode.content.archive.merging import merge
from weblode.content.archive.records import Response, read_records
from weblode.content.archive.writer import ArchiveWriter

OWN, OTHER, NEW = "http://a.example/people/reader-7", "http://a.example/", "http://a.example/new"


@pytest.mark.parametrize("is_merged", [False, True])
def test_an_erased_address_stays_in_no_revisit(tmp_path, is_merged):
    archive, now = Archive(tmp_path), datetime.now(UTC)

    def page(url):
        return Response(url, now, 200, {"content-type": "text/html"}, b"<p>")

    with ArchiveWriter(archive, "watch") as writer:
        originals = [writer.add(page(url), now.date()) for url in (OWN, OTHER)]
    with ArchiveWriter(archive, "watch") as writer:
        for original in originals:
            writer.add_revisit(original, now + timedelta(1), now.date() + timedelta(1))
        writer.add(page(NEW), now.date())
    if is_merged:
        merge(archive, archive.index_files())
    others = archive.captures(pc.field("url") != OWN)

    assert erase_captures(archive, pc.field("url") == OWN) == 2

    assert b"reader-7" not in b"".join(gzip.decompress(file.read_bytes()) for file in tmp_path.glob("warc/*"))
    left = [record for file in tmp_path.glob("warc/*") for record in read_records(file, Counter())]
    assert sorted((r.response.url, r.is_revisit) for r in left) == [(OTHER, False), (OTHER, True), (NEW, False)]
    assert archive.captures() == others
