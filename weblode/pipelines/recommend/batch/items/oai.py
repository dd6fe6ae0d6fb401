"""Items by OAI-PMH, in Dublin Core."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

import httpx
from lxml import etree

from weblode.base.errors import WeblodeError
from weblode.base.formats.text import open_bytes
from weblode.base.progress import Progress
from weblode.pipelines.recommend.batch.items.record import Record, are_works, day_of, split_subjects, web_address
from weblode.pipelines.recommend.batch.items.requests import LARGEST_RESPONSE, TRIES, bounded, fetch, open_client

_OAI, _DC = "{http://www.openarchives.org/OAI/2.0/}", "{http://purl.org/dc/elements/1.1/}"
# Characters that XML forbids, raw or as references. They are pasted from PDFs, and passed on by repositories.
_NOT_OF_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]|\xed[\xa0-\xbf][\x80-\xbf]")
_REFERENCE = re.compile(rb"&#(?:x([0-9a-fA-F]{1,8})|(\d{1,10}));")
_DSPACE_SET = re.compile(r"(?:col|com)_(.+)_([^_]+)")
_RESTRICTED = re.compile(r"(info:eu-repo/semantics/)?(restricted|closed|embargoed)( ?access)?", re.IGNORECASE)


def harvest(url: str, oai_set: str | None, since: date | None, zone: ZoneInfo) -> Iterator[Record]:
    """All records, or those changed from `since` on. It fails rather than end early, as the rest would seem gone."""
    asked = {"metadataPrefix": "oai_dc", "set": oai_set, "from": since}
    query = {name: str(value) for name, value in asked.items() if value}
    tokens: set[str] = set()
    with open_client() as client, Progress("harvesting", "records") as progress:
        while True:
            page = _page(client, url, {"verb": "ListRecords"} | query)
            if tokens and page.find(f"{_OAI}ListRecords") is None:
                raise WeblodeError(
                    f"{url} had no records for its own resumption token, so the list ended early. Try again."
                )
            records = list(_records(page, zone))
            progress.done, progress.total = progress.done + len(records), _list_size(page)
            yield from records
            if not (token := _token(page)):
                return
            if token in tokens:
                raise WeblodeError(
                    f"{url} gave the resumption token {token!r} twice, so the harvest would not end. "
                    "Tell its administrator."
                )
            tokens.add(token)
            query = {"resumptionToken": token}


def read_saved_response(path: Path, zone: ZoneInfo) -> Iterator[Record]:
    with open_bytes(path) as stream:
        content = stream.read(LARGEST_RESPONSE + 1)
    page = _parse(bounded([content], str(path)), str(path))
    if _token(page):
        raise WeblodeError(f"{path} is only one page of a longer list. Set oai_url under [recommend] to harvest it.")
    return _records(page, zone)


def check_oai(url: str, oai_set: str | None, zone: ZoneInfo) -> list[Record]:
    """The first page's records, at one try."""
    query = {"verb": "ListRecords", "metadataPrefix": "oai_dc"} | ({"set": oai_set} if oai_set else {})
    with open_client(timeout=20) as client:
        return list(_records(_page(client, url, query, tries=1), zone))


def _page(client: httpx.Client, url: str, query: dict[str, str], tries: int = TRIES) -> etree._Element:
    status, content = fetch(client, url, query, tries)
    if status >= 300 and _OAI.strip("{}").encode() not in content:  # Invenio sends the protocol's errors with 422
        raise WeblodeError(f"{url} cannot be harvested: it answered {status}. Check oai_url under [recommend].")
    return _parse(content, url)


def _allowed(reference: re.Match[bytes]) -> bytes:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    is_allowed = code in (9, 10, 13) or 0x20 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0x10000 <= code <= 0x10FFFF
    return reference[0] if is_allowed else b" "


def _parse(content: bytes, source: str) -> etree._Element:
    content = _REFERENCE.sub(_allowed, _NOT_OF_XML.sub(b" ", content))
    try:
        page = etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise WeblodeError(
            f"{source} is not an OAI-PMH response: {error.msg}. DSpace's is at /server/oai/request."
        ) from None
    refusal = page.find(f"{_OAI}error")
    if refusal is not None and refusal.get("code") != "noRecordsMatch":
        raise WeblodeError(
            f"{source} refused the harvest with {refusal.get('code')}: {refusal.text} "
            "Check oai_url and oai_set under [recommend]."
        )
    if refusal is None and page.find(f"{_OAI}ListRecords") is None:
        raise WeblodeError(f"{source} is not an OAI-PMH list of records. DSpace's is at /server/oai/request.")
    return page


def _token(page: etree._Element) -> str:
    return page.findtext(f"{_OAI}ListRecords/{_OAI}resumptionToken", "").strip()


def _list_size(page: etree._Element) -> int:
    """0 if the repository does not say."""
    token = page.find(f"{_OAI}ListRecords/{_OAI}resumptionToken")
    size = "" if token is None else token.get("completeListSize", "")
    return int(size) if size.isdecimal() and len(size) < 13 else 0


def _records(page: etree._Element, zone: ZoneInfo) -> Iterator[Record]:
    return (_record(element, zone) for element in page.iterfind(f"{_OAI}ListRecords/{_OAI}record"))


def _record(element: etree._Element, zone: ZoneInfo) -> Record:
    def values(name: str) -> list[str]:
        return [text for found in element.iter(_DC + name) if (text := (found.text or "").strip())]

    identifier = element.findtext(f"{_OAI}header/{_OAI}identifier", "").strip()
    if not identifier:
        return Record(f"line {element.sourceline}", reason="no_id")
    item_id = identifier.split(":", 2)[-1] if identifier.startswith("oai:") else identifier  # DSpace's is the handle
    if element.find(f"{_OAI}header[@status='deleted']") is not None:
        return Record(identifier, item_id, available=False)
    # Of the unqualified dates, only DSpace's own have a time, and its first is the accession.
    changed = element.findtext(f"{_OAI}header/{_OAI}datestamp", "")
    stamps = [*(text for text in values("date") if "T" in text), changed]
    sets = [(found.text or "").strip() for found in element.iterfind(f"{_OAI}header/{_OAI}setSpec")]
    title, *other_titles = values("title") or [""]
    return Record(
        identifier,
        item_id,
        title=title or None,
        abstract="\n".join([*other_titles, max(values("description"), key=len, default="")]).strip() or None,
        url=web_address(values("identifier")),
        subjects=split_subjects(values("subject")),
        aliases=[identifier],
        added_on=min(filter(None, (day_of(stamp, zone, "ymd") for stamp in stamps)), default=None),
        changed_on=day_of(changed, zone, "ymd"),
        collections=["/".join(handle.groups()) if (handle := _DSPACE_SET.fullmatch(name)) else name for name in sets],
        types=values("type"),
        available=not any(map(_RESTRICTED.fullmatch, values("rights"))) and are_works((), values("type")),
    )
