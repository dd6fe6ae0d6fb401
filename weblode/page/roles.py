"""What a page's author says an element is for, through words that many sites use in classes and ids."""

import re
from functools import lru_cache

import turbohtml

# Where a name holds words of several roles, the earlier role wins: "article-comments" is no article.
_WORDS = {
    "hidden": "hidden|hide|sr-only|screen-reader|popup|modal|dialog|tooltip",
    "comment": "comment|cmnt|cmt|reply|respond|disqus|pinglun|liuyan|feedback",
    "caption": "caption|credit|pictext|picinfo|img_?desc|gallery|slide",
    "crumb": "crumb|bread|position|location|path|weizhi|daohang|curpos|where",
    "related": "relat|recomm|tuijian|xiangguan|xg|hot|rank|popular|trending|more|latest|teaser|promo|prev|next",
    "tool": "share|social|subscri|newsletter|signup|login|search|tool|btn|button|vote|tags|keyword|qrcode|ewm|"
    "advert|sponsor|banner|ads?(?![a-z])|cookie|follow|download",
    "footer": "foot|copyright|bottom|disclaim|statement|shengming",
    "menu": "nav|menu|side|widget|header|pagina|pager",
    "byline": "author|byline|meta|date|time|source|info|edit(?!or_b)|publish|bio",
    "summary": "summary|abstract|intro|excerpt|desc|lead|zhaiyao|daodu",
    "title": "tit|headline",
    "list": "list|item|card",
    "article": "artic|artib|entry|story|post|detail|zoom|rich|zhengwen|paragraph",
    "content": "cont|text|txt|body|main",
}
ROLES = tuple(_WORDS)
ROLE_ATTRIBUTE = "weblode-role"
_ROLE = re.compile("(?<![a-z])(?:" + "|".join(f"({words})" for words in _WORDS.values()) + ")")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NAMED = ("div", "p", "ul", "dl", "td", "table", "section", "aside", "article", "span", "ol", "form")
_LONGEST_NAME = 120
_HIDDEN = '[hidden],[style*="display:none" i],[style*="display: none" i]'


def mark_roles(tree: turbohtml.Document) -> None:
    for element in tree.iter_elements(_NAMED):
        name, identifier = element.attr("class"), element.attr("id")
        if identifier:
            name = f"{identifier} {name or ''}"
        if name and (role := _role(name[:_LONGEST_NAME])):
            element.attrs[ROLE_ATTRIBUTE] = role
    for element in tree.select(_HIDDEN):
        element.attrs[ROLE_ATTRIBUTE] = "hidden"


@lru_cache(maxsize=50_000)
def _role(name: str) -> str | None:
    words = name if name.islower() else _CAMEL_HUMP.sub("-", name).lower()
    found = [match.lastindex or 0 for match in _ROLE.finditer(words)]
    return ROLES[min(found) - 1] if found else None
