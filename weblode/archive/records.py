"""HTTP responses out of WARC files."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fastwarc.warc import ArchiveIterator, WarcRecordType

MAX_BODY_BYTES = 64_000_000


@dataclass(frozen=True, slots=True)
class Response:
    """Header names are in lower case. The body is de-chunked and decompressed."""

    url: str
    captured_at: datetime
    status: int
    headers: dict[str, str]
    body: bytes


def read_responses(path: Path) -> Iterator[Response]:
    with path.open("rb") as stream:
        for record in ArchiveIterator(stream, record_types=WarcRecordType.response, auto_decode="all"):
            if record.is_http:
                headers = {name.lower(): value for name, value in record.http_headers}
                url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
                status = record.http_headers.status_code or 0
                yield Response(url, record.record_date, status, headers, record.reader.read(MAX_BODY_BYTES))
