"""From one document's ranked candidates to its list of keywords."""

from collections.abc import Iterable
from typing import NamedTuple

from weblode.language.keywords.terms import TermRules

LEAST_WEIGHT = 0.02
OWN_SHARE = 0.5


class Ranked(NamedTuple):
    term: str
    chance: float
    occurrences: float


def select(ranked: Iterable[Ranked], rules: TermRules, limit: int) -> list[tuple[str, float]]:
    """The best allowed terms that do not repeat each other. A weight is the term's chance over the first's."""
    kept: list[Ranked] = []
    for candidate in ranked:
        if len(kept) >= limit or (kept and candidate.chance < LEAST_WEIGHT * kept[0].chance):
            break
        if not _repeats(candidate, kept) and rules.allow(candidate.term):
            kept.append(candidate)
    return [(term, round(chance / kept[0].chance, 4)) for term, chance, _ in kept]


def _repeats(candidate: Ranked, kept: list[Ranked]) -> bool:
    term = candidate.term
    for other, _, occurrences in kept:
        if term in other and occurrences > OWN_SHARE * candidate.occurrences:
            return True
        if other in term and candidate.occurrences > OWN_SHARE * occurrences:
            return True
    return False
