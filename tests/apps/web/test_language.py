import re

import pytest
import turbohtml

from tests.apps.web.filling import ADDRESSES, MARKUP, client_of
from tests.staging import put

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
PAGES = [address for address in ADDRESSES.values() if not address.startswith(("brief", "static", "time", "health/"))]


@pytest.mark.parametrize(
    ("asked", "language"), [("", "en"), ("zh-TW", "zh-Hans"), ("en-US,zh;q=0.5", "en"), ("fr, ZH;q=0.9,en", "zh-Hans")]
)
def test_the_language_is_the_browsers(client, asked, language):
    for address in ("", "nowhere", "digest?day=soon"):
        assert f'<html lang="{language}">' in client.get(address, headers={"Accept-Language": asked}).text


@pytest.mark.parametrize("is_empty", [False, True])
def test_no_english_is_left_on_a_chinese_page(client, home, is_empty):
    """Two words in a row, or one with a capital, outside commands, runs' diagnostics and products' names."""
    shown = client_of(home) if is_empty else client
    for address in PAGES:
        page = turbohtml.parse(shown.get(address, headers=CHINESE).text)
        assert not page.select("#injected"), address
        for quoted in page.select("code, style, .finding .note"):
            quoted.decompose()
        hints = [
            each.attr(name) for name in ("title", "aria-label", "placeholder") for each in page.select(f"[{name}]")
        ]
        text = re.sub(
            r"`.*?`|Weblode|Airflow|Asia/Shanghai",
            "",
            "|".join([page.text, *hints]).replace(MARKUP, ""),
        )
        assert not re.findall(r"\b[A-Z][a-z]+|[a-z]{2,} [a-z]{2,}", text), address


def test_stored_reasons_are_shown_in_chinese(home):
    because = ["Popular in the repository", "Matches your interest in 遥感, 湿地"]
    listed = [{"item_id": text, "rank": rank, "score": 1.0, "because": text} for rank, text in enumerate(because, 1)]
    put(home, popular_items=listed)
    page = turbohtml.parse(client_of(home).get("recommendations", headers=CHINESE).text)
    assert [each.text for each in page.select("td small")] == ["本库热门", "你可能关注：遥感、湿地"]
