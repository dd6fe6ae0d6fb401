"""One spelling for each page's address, with nothing in it that tracks a reader, names one or logs one in."""

import json
import os
import re
import string
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from ada_url import URL
from publicsuffixlist import PublicSuffixList

LONGEST_URL = 8192  # what nginx and Apache accept by default

PARAMETER_RULES = "WEBLODE_URL_PARAMETERS"  # in the environment, so that every process of a run spells a URL alike

_TRACKING = re.compile(
    r"(mtm|pk|hsa|share)_(source|medium|campaign|term|content|kwd|keyword|from|plat|tag|session_id)"
    r"|utm_\w+|(g|d|fb|ms|y|tw|tt)clid|[gw]braid|_ga|_gl|mc_[ce]id|_hs(enc|mi)|igshid|mkt_tok"
    r"|spm|scm|spm_id_from|vd_source|bd_vid|hm(sr|pl|cu|kw|ci)|isappinstalled|tt_from|wxshare_count|sharer_\w+"
    r"|clicktime|enterid|nsukey"
)
_TRACKING_PAIRS = {"from=timeline", "from=singlemessage", "from=groupmessage", "wfr=spider"}
_SECRET = re.compile(
    r"[\w.-]*(token|password|passwd|secret|session_?id|sessid|api[_-]?key|access_?key(_?id)?|auth_?key)"
    r"|pwd|jwt|authorization|pass_ticket|exportkey|aspsessionid\w*|cfid|_wpnonce"
    r"|x-(amz|oss|goog)-(algorithm|credential|date|expires|signature(-version)?|(signed|additional-)headers)"
)
_PERSONAL = re.compile(r"[a-z_]*(e-?mail|open_?id|union_?id)(_?address)?|uin|id_?card(_?no)?|sfzh?|imei|idfa|oaid")
_PHONE_NAME = re.compile(r"(user_?|cell_?|tele)?(phone|mobile|tel|msisdn|sjh)(_?(no|num|number))?")
_PHONE = re.compile(r"[+\d ()-]{7,}")  # ?phone=iphone15 and ?mobile=2 name pages
_MAILBOX = re.compile(r"[\w.+-]+@(?!\dx\.)[a-z\d-]+(\.[a-z\d-]+)*\.[a-z]{2,}")  # but not logo@2x.png
# These name a page on one site (?code=600519, ?sid=12, ?key=足球) and log a reader in on another, so the value decides.
_SECRET_IF_RANDOM = {"auth", "code", "key", "nonce", "session", "sid", "sig", "sign", "signature", "state", "ticket"}
_MIXED_RUN = re.compile(r"(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{12,}")
_WORDS_AND_NUMBERS = re.compile(r"\d*[a-z]+(\d+([a-z]+\d*)?)?")  # iphone15promax, rtx4090vsrtx5090
_LONGEST_NAME = 23  # of such a run; session ids start at 24 characters
# WeChat adds dozens of parameters for each sharer, and these alone name the article.
_WECHAT_HOST, _WECHAT_NAMES = "mp.weixin.qq.com", ("__biz", "mid", "appmsgid", "idx", "itemidx", "sn", "sign")
_WEB_TOKEN = re.compile(r"eyj[\w-]{8,}\.[\w-]{8,}\.")
_INNER_SECRET = re.compile(rf"[?&;]({_SECRET.pattern}|{_PERSONAL.pattern})=|://[^/:@]*:[^/@]*@")
_PATH_SESSION = re.compile(r";(jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\(S\([a-z\d]{24}\)\)(?=[/;])", re.IGNORECASE)
_PARAMETER_BREAK = re.compile(r"&(?:amp;)*")  # links copied out of HTML keep their &amp;
_ESCAPE = re.compile(r"%[\da-f]{2}", re.IGNORECASE)
# Most links are like this, and parsing would change nothing: no port, escape, query, dot segment or punycode.
_PLAIN = re.compile(r"https?://(?:[a-z\d]++(?:-[a-z\d]++)*\.)+[a-z]++(?=/)(?:/[\w-][\w.,~-]*+)*/?", re.ASCII)
SCHEME_AND_WWW = re.compile(r"^https?://(www\.)?")
_BARE_HOST = re.compile(r"(?:[^\s/?#:@.]+\.)+[^\s/?#:@.]+(?::\d+)?(?:[/?#]|$)|localhost(?::\d+)?(?:/|$)")


def canonical(url: str) -> str | None:
    """None if it is no usable http(s) URL. Escapes are never decoded, since they may be GBK rather than UTF-8."""
    return _spelt(url, is_filtered=True)


def with_parameters(url: str) -> str | None:
    """As `canonical`, but with every parameter: for a request alone, never for what is stored."""
    return _spelt(url, is_filtered=False)


def parameter_rules(keep: Iterable[str], drop: Iterable[str]) -> dict[str, str]:
    """The environment in which `canonical` follows the user's own rules."""
    return {PARAMETER_RULES: json.dumps({name.lower(): False for name in drop} | {name.lower(): True for name in keep})}


def _spelt(url: str, is_filtered: bool) -> str | None:
    if len(url) > LONGEST_URL:
        return None
    if _PLAIN.fullmatch(url):
        return url
    try:
        parsed = URL(url.strip())
    except ValueError:
        return None
    if parsed.protocol not in ("http:", "https:"):
        return None
    path, query = parsed.pathname, parsed.search[1:]
    if is_filtered and _PATH_SESSION.search(path):
        parsed.pathname = _PATH_SESSION.sub("", path)
        path = parsed.pathname
    if is_filtered and query:
        query = "&".join(_kept(_PARAMETER_BREAK.split(query), parsed.hostname, path))
    result = f"{parsed.protocol}//{parsed.host}{path}{'?' if query else ''}{query}"
    if "%" in result:
        result = _ESCAPE.sub(lambda escape: escape[0].upper(), result)
    return result if len(result) <= LONGEST_URL else None


def with_scheme(url: str) -> str:
    """An address as people type it, such as example.com/a, gets http://. Anything else is unchanged."""
    if url.startswith("//"):
        return f"http:{url}"
    return f"http://{url}" if _BARE_HOST.match(url) else url


def page_key(url: str) -> str:
    """The same for http and https, with www and without: a site's feeds, links and past often disagree on those."""
    return SCHEME_AND_WWW.sub("", url)


def host_of(url: str) -> str:
    """In lower case and without the port; empty if it is no URL."""
    try:
        return URL(url).hostname
    except ValueError:
        return ""


def site_of(url: str) -> str:
    return host_of(url).removeprefix("www.")


def domain_of(url: str) -> str:
    """What one owner registered: sina.com.cn for tj.jiaju.sina.com.cn. An address, or a bare name, is its own."""
    host = host_of(url)
    return host if host[-1:].isdigit() else _public_suffixes().privatesuffix(host) or host


def same_site(a: str, b: str) -> bool:
    return site_of(a) == site_of(b) != ""


def _kept(parameters: list[str], host: str, path: str) -> list[str]:
    if host == _WECHAT_HOST:
        naming = [found for name in _WECHAT_NAMES for found in parameters if found.startswith(f"{name}=")]
        if path.startswith("/s/") or (path == "/s" and naming):
            return [found.replace("%3D", "=").replace("%3d", "=") for found in naming if path == "/s"]
    rules = _rules(os.environ.get(PARAMETER_RULES, "{}"))
    return [parameter for parameter in parameters if parameter and _identifies_page(parameter, rules)]


def _identifies_page(parameter: str, rules: dict[str, bool]) -> bool:
    name, _, value = unquote(parameter).lower().partition("=")
    if name in rules:
        return rules[name]
    return not (
        _TRACKING.fullmatch(name)
        or f"{name}={value}" in _TRACKING_PAIRS
        or _SECRET.fullmatch(name)
        or (name in _SECRET_IF_RANDOM and _is_random(value))
        or _PERSONAL.fullmatch(name)
        or (_PHONE_NAME.fullmatch(name) and _PHONE.fullmatch(value))
        or _MAILBOX.fullmatch(value)
        or _WEB_TOKEN.match(value)
        or _INNER_SECRET.search(value)
    )


def _is_random(value: str) -> bool:
    return any(
        len(run) > _LONGEST_NAME or not _WORDS_AND_NUMBERS.fullmatch(run) or not run.strip(string.hexdigits)
        for run in _MIXED_RUN.findall(value)
    )


@cache
def _rules(written: str) -> dict[str, bool]:
    return json.loads(written)


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList()
