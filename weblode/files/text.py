"""Users' files as text, whatever their compression, encoding and line ends."""

import codecs
import io
import lzma
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from turbohtml.detect import Detection, detect
from xopen import xopen

from weblode.errors import WeblodeError

Source = Path | bytes

BLOCK_BYTES = 4 << 20
LONGEST_LINE = 65_536  # characters; web servers refuse a request line or a header of over 8 KB

_DETECTION = Detection(
    language="Chinese",
    allowed=frozenset({"UTF-8", "UTF-8-SIG", "UTF-16LE", "UTF-16BE", "GBK", "Big5", "windows-1252"}),
)
# What Windows saves under these names is a superset of Python's codecs of the same names.
_SUPERSETS = {"gbk": "gb18030", "gb2312": "gb18030", "big5": "cp950"}


def decode(data: bytes, encoding: str | None = None) -> str:
    """A whole small file as text, without its byte-order mark."""
    return data.decode(_codec(data, encoding), "replace").removeprefix("\ufeff")


@contextmanager
def open_bytes(source: Source) -> Iterator[BinaryIO]:
    """Decompresses gzip, bzip2, xz and Zstandard. A file that cannot be read to its end is a WeblodeError."""
    name = source if isinstance(source, Path) else "The file"
    try:
        with (
            source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stored,
            xopen(stored, "rb", threads=0) as stream,
        ):
            yield stream
    except FileNotFoundError:
        raise WeblodeError(f"{name} does not exist.") from None
    except Exception as error:
        # Each decompressor has an exception of its own, with no common base.
        if not isinstance(error, OSError | EOFError | lzma.LZMAError) and not re.search(
            "zlib|isal|zstd", repr(type(error)), re.IGNORECASE
        ):
            raise
        raise WeblodeError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def read_blocks(
    source: Source,
    encoding: str | None = None,
    *,
    longest_line: int = LONGEST_LINE,
    block_bytes: int = BLOCK_BYTES,
    span: tuple[int, int] | None = None,
) -> Iterator[str]:
    """Stream blocks of whole lines, each line ending in a line feed.

    A line over `longest_line` comes shortened, to bound memory, but still over the limit, for the caller to refuse.
    `span` is a range of bytes that starts and ends between lines.
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    rest = ""
    for text in _decoded(_raw_blocks(source, block_bytes, span), encoding):
        lines, end, rest = (rest + newlines.decode(text)).rpartition("\n")
        rest = rest[: longest_line + 1]
        if end:
            yield lines + end
    if rest := rest + newlines.decode("", final=True):
        yield rest.removesuffix("\n") + "\n"


def read_lines(source: Source, encoding: str | None = None, *, longest_line: int = LONGEST_LINE) -> Iterator[str]:
    """Stream lines without their ends."""
    for block in read_blocks(source, encoding, longest_line=longest_line):
        yield from block[:-1].split("\n")


def _raw_blocks(source: Source, block_bytes: int, span: tuple[int, int] | None) -> Iterator[bytes]:
    start, end = span or (0, 1 << 62)
    with open_bytes(source) as stream:
        if start:
            stream.seek(start)
        while start < end and (block := stream.read(min(block_bytes, end - start))):
            # End on a whole line where one is near, since half a character would mislead detection.
            block += stream.readline(min(LONGEST_LINE, end - start - len(block)))
            start += len(block)
            yield block


def _decoded(blocks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    decoder = None
    for block in blocks:
        if decoder:
            yield decoder.decode(block)
        elif not encoding and block.isascii():  # says nothing of the encoding: the first Chinese may come much later
            yield block.decode()
        else:
            decoder = codecs.getincrementaldecoder(_codec(block, encoding))("replace")
            yield decoder.decode(block).removeprefix("\ufeff")
    if decoder:
        yield decoder.decode(b"", final=True)


def _codec(sample: bytes, encoding: str | None) -> str:
    try:
        name = codecs.lookup(encoding or detect(sample, _DETECTION).encoding or "utf-8").name
    except LookupError:
        raise WeblodeError(f"{encoding!r} is not an encoding. Usual ones are utf-8, gbk, big5 and utf-16.") from None
    return _SUPERSETS.get(name, name)
