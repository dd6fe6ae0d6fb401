"""Whether a page is an article, a list of other pages, or neither."""

import re
from typing import Literal
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from weblode.page.features import Layout

Kind = Literal["article", "list", "other"]

_NO_ARTICLE_TITLE = re.compile(
    r"(?:error|http)?\W*[45][01]\d\W*(?:error|错误|页面?|[a-z ]+|\W.*)?|(?:page )?not found|error|forbidden|access denied"
    r"|just a moment\W*|attention required\W*|(?:log|sign) ?(?:in|on|up)(?: to .*)?|redirecting\W*|index of /.*"
    r"|.{0,12}(?:页面|网页|頁面|網頁|文章|内容|文件).{0,6}(?:不存在|[未没]找到|找不到|删除|不见|丢失|无法访问).{0,8}"
    r"|.{0,4}(?:找不到|无法找到|没有找到).{0,6}(?:页|頁|文件).{0,3}|出错[了啦]\W*|(?:系统|错误|温馨)?提示(?:信息)?|错误(?:页面?)?"
    r"|(?:用户|会员|账号|帐号|请先?|欢迎)?(?:登[录陆入錄]|注册|註冊)(?:页面?|中心)?|(?:安全|人机|访问)验证|验证码|(?:正在|页面)跳转中?\W*",
    re.IGNORECASE,
)
_FRONT_PATH = re.compile(r"/?(?:(?:index|default|home)\.\w+)?")
_LONGEST_NOTICE = 300
_SHORTEST_HEADLINE = 8


def headlines(layout: Layout) -> NDArray[np.bool_]:
    """The lines that are links long enough to name another page's story."""
    return (layout.lines.link_share > 0.5) & (layout.size >= _SHORTEST_HEADLINE)


def kind_of(layout: Layout, chances: NDArray[np.float64], title: str, url: str, asks_password: bool) -> Kind:
    article = float(chances @ layout.size)
    listed = headlines(layout)
    if article < _LONGEST_NOTICE and _NO_ARTICLE_TITLE.fullmatch(title):
        return "other"
    if listed.sum() >= 5 and article < 0.08 * layout.size[listed].sum():
        return "list"
    if asks_password and article < 50:
        return "other"
    return "article"
