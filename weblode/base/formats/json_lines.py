"""Files of one JSON object a line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from weblode.base.errors import WeblodeError
from weblode.base.formats.text import read_lines

LONGEST_LINE = 2_000_000  # characters: the text of the longest page, written in \u escapes


def read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number. Empty lines are skipped, and any other line is an error."""
    for number, line in enumerate(read_lines(path, longest_line=LONGEST_LINE), start=1):
        if len(line) > LONGEST_LINE:
            raise WeblodeError(
                f"{path}, line {number} is longer than the limit of {LONGEST_LINE:,} characters. "
                "Write one object a line."
            )
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
            raise WeblodeError(f"{path}, line {number} is not JSON ({cause}). Write one object a line.") from None
        if not isinstance(value, dict):
            raise WeblodeError(f"{path}, line {number} is not a JSON object. Write one {{...}} a line.")
        yield number, value
