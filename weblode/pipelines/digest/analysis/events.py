"""Groups a day's stories into events, and weighs each event as an editor would."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from weblode.content.reprints.comparing import ROUNDUP_HEADLINE
from weblode.pipelines.digest.analysis.clustering import cluster
from weblode.pipelines.digest.analysis.profiles import Profiles
from weblode.pipelines.digest.analysis.terms import NAMES_PER_STORY, WORDS_PER_STORY

KEYWORDS_PER_EVENT = 5
EVENTS_A_BATCH = 5_000
# Set by judgement, within the best range of `python -m benchmarks.events`.
VALUE_POWER = 1.5
REPORTS_POWER = 0.6  # each further report of one outlet adds less, so that its stream of flashes leads no day

Row = dict[str, Any]


def find_events(stories: pa.Table) -> Iterator[Row]:
    """From story_id, title, is_roundup, outlets and the columns of a `Reading`.

    An event has the id of its leading story, which is both central to it and news in itself.
    """
    stories = stories.sort_by("story_id")
    profiles = Profiles.of(stories, of_stories=True)
    is_roundup = pc.or_kleene(stories["is_roundup"], pc.match_substring_regex(stories["title"], ROUNDUP_HEADLINE))
    joinable = ~is_roundup.fill_null(False).to_numpy()
    _, event_of = np.unique(cluster(profiles, np.flatnonzero(joinable)), return_inverse=True)
    members = csr_array((np.ones(len(stories), np.float32), (event_of, np.arange(len(stories)))))
    described = stories.select(["story_id", "outlets", "keywords"])
    described = described.append_column("value", pa.array(stories["value"].to_numpy() * joinable))
    for start in range(0, members.shape[0], EVENTS_A_BATCH):
        yield from _events(members[start : start + EVENTS_A_BATCH], described, profiles)


def importance(values: list[float], outlets: list[list[str]]) -> float:
    """From each story's news value and the outlets that carry it.

    A story's reprints share one report among them.
    """
    reports: Counter[str] = Counter()
    for carriers in outlets:
        reports.update(dict.fromkeys(carriers, 1 / len(carriers)))
    coverage = (len(reports) + sum(count**REPORTS_POWER for count in reports.values())) / 2
    return round(max(values) ** VALUE_POWER * coverage, 4)  # an event's sidelights do not lessen it


def _events(members: csr_array, stories: pa.Table, profiles: Profiles) -> Iterator[Row]:
    words, names = members @ profiles.words, members @ profiles.names
    rows = stories.take(members.indices).to_pylist()
    for number in range(members.shape[0]):
        places = slice(*members.indptr[number : number + 2])
        own = rows[places]
        closeness = _closeness(profiles.words, members.indices[places])
        leading = np.argmax([close * (1 + story["value"]) for close, story in zip(closeness, own, strict=True)])
        yield {
            "event_id": own[leading]["story_id"],
            "story_ids": [story["story_id"] for story in own],
            "closeness": closeness,
            "keywords": "、".join(_labels(own)) if len(own) > 1 else None,
            "outlets": len({outlet for story in own for outlet in story["outlets"]}),
            "importance": importance([story["value"] for story in own], [story["outlets"] for story in own]),
            **_heaviest("word", words, number, profiles.vocabulary, WORDS_PER_STORY),
            **_heaviest("name", names, number, profiles.known_names, NAMES_PER_STORY),
        }


def _closeness(words: csr_array, rows: np.ndarray) -> list[float]:
    if len(rows) == 1:
        return [1.0]
    own = words[rows]
    _, columns = np.unique(own.indices, return_inverse=True)
    total = np.bincount(columns, own.data)
    return (np.add.reduceat(own.data * total[columns], own.indptr[:-1]) / np.linalg.norm(total)).round(6).tolist()


def _heaviest(kind: str, sums: csr_array, row: int, terms: pa.Array, limit: int) -> Row:
    part = slice(*sums.indptr[row : row + 2])
    columns, weights = sums.indices[part], sums.data[part]
    order = np.lexsort((columns, -weights))[:limit]
    return {f"{kind}s": terms.take(columns[order]).to_pylist(), f"{kind}_weights": weights[order].tolist()}


def _labels(stories: list[Row]) -> list[str]:
    votes: Counter[str] = Counter()
    for story in stories:
        votes.update({keyword: 1 / (2 + place) for place, keyword in enumerate(story["keywords"])})
    labels: list[str] = []
    for term, _ in votes.most_common(4 * KEYWORDS_PER_EVENT):
        if not any(term.lower() in label.lower() or label.lower() in term.lower() for label in labels):
            labels.append(term)
    return labels[:KEYWORDS_PER_EVENT]
