"""Where a site itself files a page, as a path in the taxonomy."""

import re
from collections.abc import Sequence

from weblode.language.categories.taxonomy import Taxonomy, key_of, lineage

# Words for a part of a site, which say nothing of its subject: 体育频道 is 体育, and 滚动新闻 is nothing.
_SECTION_WORDS = re.compile(
    "首页|主页|正文|频道|新闻|资讯|中心|专区|专栏|专题|栏目|滚动|要闻|快讯|动态|热点|焦点|头条|最新|综合|其他|其它|列表|"
    "详情|详细|内容|文章|报道|图片|图库|图集|高清|视频|论坛|社区|博客|原创|独家|推荐|精选|聚焦|行业|业界|更多|全部"
)
_CHANNEL_NAME = re.compile("[\u4e00-\u9fff]{2,4}")


def filed_under(breadcrumbs: Sequence[str], taxonomy: Taxonomy) -> str | None:
    """The deepest category that the trail names. A channel below it that the taxonomy lacks becomes its child."""
    category, channel = None, None
    for crumb in breadcrumbs:
        key = key_of(crumb)
        name = _SECTION_WORDS.sub("", key)
        places = taxonomy.places.get(key) or taxonomy.places.get(name) or _places_of_ending(name, taxonomy)
        # 体育 > 国际 stays in 体育: the outer channel decides what an inner name means.
        within = [place for place in places if category is None or category in lineage(place)]
        if within:
            category, channel = within[0], None
        elif category and not channel and not places and _CHANNEL_NAME.fullmatch(name):
            channel = name
    return f"{category}/{channel}" if channel else category


def _places_of_ending(name: str, taxonomy: Taxonomy) -> tuple[str, ...]:
    """Chinese puts the head last: 江城体育 is 体育."""
    if len(name) > 8:  # a headline
        return ()
    endings = (name[start:] for start in range(1, len(name) - 1))
    return next((taxonomy.places[end] for end in endings if end in taxonomy.names and end in taxonomy.places), ())
