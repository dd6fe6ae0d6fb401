"""The one exception to an archive that is never changed."""

import os
import struct
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

import pyarrow.compute as pc

from weblode.base.errors import NeedsAttention
from weblode.base.filesystem.erasing import among, erase_rows
from weblode.base.filesystem.files import StoredPath, copy_whole, dataset, on_local_disk
from weblode.content.archive.archive import Archive
from weblode.content.archive.index import IS_OWN_ROW, SCHEMA, Capture
from weblode.content.archive.merging import sources_of, warc_of
from weblode.content.archive.records import read_records

_GZIP_HEAD, _GZIP_TAIL_BYTES = b"\x1f\x8b\x08\0\0\0\0\0\0\xff", 8
_BLOCK_HEAD_BYTES, _BLOCK_BYTES = 5, 0xFFFF  # of deflate's blocks that are not compressed (RFC 1951, 3.2.4)


def with_redirects(archive: Archive, urls: Collection[str]) -> set[str]:
    """These, and all that they lead to."""
    found, new = set(urls), set(urls)
    while new:
        captures = archive.captures(among("url", new))
        new = {url for capture in captures for url in (capture.location, capture.final_url) if url} - found
        found |= new
    return found


def erase_captures(archive: Archive, unwanted: pc.Expression) -> int:
    """Their records become blanks of the same length, so the others stay where tables say. Safe to repeat."""
    captures = archive.captures(unwanted)
    if not captures:
        return 0
    records = {_place(capture) for capture in captures if capture.url == capture.final_url}
    alike = among("final_url", {capture.final_url for capture in captures})
    records -= set(map(_place, archive.captures(~unwanted & alike)))
    if watched := {capture.url for capture in captures if capture.purpose == "watch"}:
        records.update(_revisits(archive, watched))
    offsets = defaultdict(list)
    for file, offset in sorted(records):
        offsets[file].append(offset)
    for file, of_file in offsets.items():
        _blank_records(archive.folder / file, of_file)
    return erase_rows(archive.index_files(), unwanted)  # last, so that a repeat finds the records


def _place(capture: Capture) -> tuple[str, int]:
    return capture.file, capture.offset


def _revisits(archive: Archive, urls: set[str]) -> Iterator[tuple[str, int]]:
    """A revisit's row leads to its original, so its own record is sought in the files that its index stands for."""
    watched = among("url", urls) & IS_OWN_ROW & (pc.field("purpose") == "watch")
    for index in archive.index_files():
        if not dataset([index], SCHEMA).count_rows(filter=watched):
            continue
        for file in map(warc_of, sources_of(index)):
            if (archive.folder / file).exists():
                with on_local_disk(archive.folder / file) as local:
                    records = read_records(local, Counter())
                    yield from ((file, r.offset) for r in records if r.is_revisit and r.response.url in urls)


def _blank_records(warc: StoredPath, offsets: list[int]) -> None:
    """In place on a local disk: a file may be a gigabyte, and each record takes one write."""
    if not warc.exists():
        return
    with on_local_disk(warc) as local:
        with local.open("r+b") as stream:
            for offset in offsets:
                os.pwrite(stream.fileno(), _blank(_record_bytes(stream, offset, local)), offset)
            os.fsync(stream.fileno())
        if local is not warc:
            copy_whole(local, warc)


def _record_bytes(stream: BinaryIO, offset: int, warc: Path) -> int:
    stream.seek(offset)
    member = zlib.decompressobj(wbits=31)
    with suppress(zlib.error):
        while not member.eof and (data := stream.read(1 << 15)):
            member.decompress(data)
    if not member.eof:
        raise NeedsAttention(f"The record at byte {offset} of {warc.name} is damaged. Restore or delete that file.")
    return stream.tell() - len(member.unused_data) - offset


def _blank(length: int) -> bytes:
    """A gzip member of exactly this length, holding a valid record that every reader passes over."""
    room = length - len(_GZIP_HEAD) - _GZIP_TAIL_BYTES
    blocks = -(-room // (_BLOCK_HEAD_BYTES + _BLOCK_BYTES))
    head = (
        f"WARC/1.1\r\nWARC-Type: metadata\r\nWARC-Record-ID: <{uuid4().urn}>\r\n"
        f"WARC-Date: {datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}\r\nContent-Length: %010d\r\n\r\n"
    )
    padding = room - blocks * _BLOCK_HEAD_BYTES - len(head % 0) - len("\r\n\r\n")
    record = (head % padding + " " * padding + "\r\n\r\n").encode()
    member = bytearray(_GZIP_HEAD)
    for number in range(blocks):
        block = record[number * _BLOCK_BYTES : (number + 1) * _BLOCK_BYTES]
        member += struct.pack("<?HH", number == blocks - 1, len(block), len(block) ^ 0xFFFF) + block
    return bytes(member + struct.pack("<II", zlib.crc32(record), len(record)))
