import time
from datetime import date
from email.utils import formatdate
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from tests.pipelines.recommend.batch.repository import PAGE, record, serving
from weblode.base.errors import WeblodeError
from weblode.pipelines.recommend.batch.items import requests
from weblode.pipelines.recommend.batch.items.oai import harvest, read_saved_response

ZONE = ZoneInfo("Asia/Shanghai")
FIVE = [record(f"1/{number}") for number in range(5)]


def test_a_real_response_imports(data):
    records = list(read_saved_response(data / "logs" / "dspace-oai_dc.xml", ZONE))
    first = records[0]
    assert (len(records), sum(not found.available for found in records)) == (31, 2)
    assert sum(len(found.subjects) for found in records) >= 158
    assert (first.item_id, first.url) == ("2152/31430", "http://hdl.handle.net/2152/31430")
    assert (first.subjects[0], first.added_on) == ("American poetry", date(2015, 9, 29))
    assert (set(first.collections), "Thesis" in first.types) == ({"2152/11", "2152/4"}, True)
    assert first.abstract.startswith("In arguing for the persona poem")


def test_tokens_are_followed_through_a_busy_moment():
    with serving(FIVE, {2: (503, "")}) as server:
        assert [found.item_id for found in harvest(server.url, "col_1", None, ZONE)] == [f"1/{n}" for n in range(5)]
    assert server.queries[0] == {"verb": "ListRecords", "metadataPrefix": "oai_dc", "set": "col_1"}


def test_people_and_departments_are_not_offered():
    with serving([record(name, type=name) for name in ("Person", "OrgUnit", "Project", "Thesis")]) as server:
        assert [found.item_id for found in harvest(server.url, None, None, ZONE) if found.available] == [
            "Project",
            "Thesis",
        ]


def test_deleted_restricted_and_untidy_records():
    records = [
        record("1/1", deleted=True),
        record("1/2", rights="info:eu-repo/semantics/embargoedAccess"),
        record(
            "1/3", title="湿\x0b地", subject="碳汇；遥感", rights="Use is not restricted", date="2019-05-01T20:00:00Z"
        ),
    ]
    with serving(records) as server:
        deleted, embargoed, untidy = harvest(server.url, None, None, ZONE)
        assert list(harvest(server.url, None, date(2026, 2, 1), ZONE)) == []
    assert (deleted.available, embargoed.available, untidy.available) == (False, False, True)
    assert (untidy.title, untidy.subjects, untidy.added_on) == ("湿 地", ["碳汇", "遥感"], date(2019, 5, 2))


@pytest.mark.parametrize("character", ["&#11;", "&#x1B;", "&#0;", "&#xD800;", "&#99999999;", "\ufffe"])
def test_a_character_that_xml_forbids_costs_only_itself(character):
    with serving([record("1/1", title=f"a{character}b&#x4e2d;&#38;")]) as server:
        assert [found.title for found in harvest(server.url, None, None, ZONE)] == ["a b中&"]


def test_no_records_may_come_with_422():
    with serving(FIVE, {1: (422, PAGE.format('<error code="noRecordsMatch"/>'))}) as server:
        assert list(harvest(server.url, None, date(2026, 3, 8), ZONE)) == []


def test_retry_after_may_be_a_date(monkeypatch):
    waits = []
    # Only this module's clock: the threads that Spark leaves in the process sleep too.
    monkeypatch.setattr(requests, "time", SimpleNamespace(time=time.time, sleep=waits.append))
    with serving(FIVE, {1: (503, "")}) as server:
        server.retry_after = formatdate(time.time() + 100, usegmt=True)
        assert len(list(harvest(server.url, None, None, ZONE))) == 5
    assert len(waits) == 1 and 10 < waits[0] <= 100


@pytest.mark.parametrize(
    ("mishaps", "message"),
    [
        ({2: (200, PAGE.format('<error code="badResumptionToken">Expired</error>'))}, "badResumptionToken"),
        ({2: (200, PAGE.format('<error code="noRecordsMatch"/>'))}, "ended early"),
        ({2: (200, PAGE.format("<ListRecords><resumptionToken>/2</resumptionToken></ListRecords>"))}, "twice"),
        ({2: (200, PAGE.format("<ListRecords>")[:-10])}, "not an OAI-PMH response"),
        ({1: (200, "<html><body>Log in</body></html>")}, "/server/oai/request"),
        ({1: (404, "")}, "404"),
        (dict.fromkeys(range(2, 9), (500, "")), "500"),
    ],
)
def test_a_harvest_that_cannot_be_whole_fails(mishaps, message):
    with serving(FIVE, mishaps) as server, pytest.raises(WeblodeError, match=message):
        list(harvest(server.url, None, None, ZONE))
