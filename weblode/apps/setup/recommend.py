"""`weblode init recommend`."""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from itertools import islice
from pathlib import Path

from weblode.apps.setup.dialogue import Dialogue, Setup, absolute
from weblode.apps.setup.settings_file import line
from weblode.base.days import today
from weblode.base.errors import WeblodeError
from weblode.base.reasons import EVENTS, ROWS, Reasons
from weblode.content.patterns import matching_files
from weblode.home import Home
from weblode.pipelines.recommend.batch.events.reading import EventReader
from weblode.pipelines.recommend.batch.items.files import read_items
from weblode.pipelines.recommend.batch.items.oai import check_oai
from weblode.settings import Settings
from weblode.settings.recommend import RecommendSettings

_ITEMS_TRIED = 100  # a page of a harvest


def is_set_up(settings: Settings) -> bool:
    return settings.recommend.has_source


def set_up(home: Home, dialogue: Dialogue) -> Setup:
    def try_items(typed: str) -> str:
        settings = home.settings()
        if "://" in typed:
            url = RecommendSettings(oai_url=typed).oai_url or ""
            records = check_oai(url, settings.recommend.oai_set, settings.zone)
        else:
            records = list(
                islice(read_items(Path(typed).expanduser(), settings.recommend, settings.zone), _ITEMS_TRIED)
            )
        return _verdict((record.reason for record in records), "items", ROWS)

    def try_events(typed: str) -> str:
        settings = home.settings()
        if not (files := matching_files(home, absolute(typed))):
            raise WeblodeError(f"No file is at {absolute(typed)}. Give another path.")
        first = next(EventReader(settings.recommend, settings.zone, {}, b"trial").read(files[0]), None)
        return f"{files[0].name}: " + _verdict(first["reason"].to_pylist() if first else [], "events", EVENTS)

    items = dialogue.ask("Where are the items? A CSV or JSON Lines file, or an OAI-PMH address", try_items)
    url = items if items and "://" in items else None
    table = (
        "[recommend]\n"
        + line("items", (items and not url and absolute(items)) or None, '"items.csv"', "all the items")
        + line("oai_url", url, '"https://repository.example.edu/server/oai/request"', "or harvest them")
    )
    if "events" not in home.settings().recommend.model_fields_set:
        events = dialogue.ask("Where are the readers' events? A file, a folder or a pattern with *", try_events)
        table += line("events", [absolute(events)] if events else None, '["events/*.csv"]', "who opened what")
    yesterday = today(home.settings().zone) - timedelta(1)
    return Setup([table], f"weblode run recommend --day {yesterday}" if items else None)


def _verdict(reasons: Iterable[str | None], rows: str, meanings: Reasons) -> str:
    counts = Counter(reasons)
    if not counts:
        raise WeblodeError(f"It holds no {rows}. Give another.")
    faults = meanings.explain({reason: count for reason, count in counts.items() if reason})
    verdict = f"{counts[None]:,} of its first {counts.total():,} {rows} can be read.\n{faults}".rstrip()
    if not counts[None]:
        raise WeblodeError(verdict)
    return verdict
