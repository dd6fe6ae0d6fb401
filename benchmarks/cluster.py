"""The large steps on a standalone master and two workers, at two sizes ten times apart.

WEBLODE_TEST_DATA=... python -m benchmarks.cluster [STEP ...] [--size 700]

The size is a number of pages, of readers and of items, with a hundred times as many links. A step is timed as the stage
of `weblode run` that holds it, with its check and its load, so fixed costs flatter the ratio at a small size.
`numbering` is a first stage, and so includes Spark's start. Memory is that of the driver's Python and Java together,
with what earlier stages left there. The driver joins the stories of up to 5,000 pages itself, and one task finds the
events of up to 500,000 stories.
"""

import argparse
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.digest import DAYS, WEBLODE, fill_archive
from benchmarks.measuring import Usage, measure
from benchmarks.recommend import write_events, write_items
from benchmarks.shape import write_links
from tests.services.cluster import running_cluster
from weblode.home import Home

STEPS = {  # each with its pipeline and stage
    "index": ("history", "index"),
    "joining": ("digest", "reprints"),
    "events": ("digest", "entities"),
    "lists": ("recommend", "lists"),  # the recommender's model, and its scoring
    "evaluation": ("recommend", "evaluation"),
    "numbering": ("shape", "links"),
}
GROWTH, LINKS_A_PAGE, EVENTS_A_READER = 10, 100, 20
STAGE_ENDED = re.compile(r"\S+ \w+ (\w+) \(\d+ s\): ")


def history(home: Home, size: int) -> list[str]:
    fill_archive(home, size, DAYS[:1])
    return []


def digest(home: Home, size: int) -> list[str]:
    return [*history(home, size), "--offline"]


def recommend(home: Home, size: int) -> list[str]:
    items, events = home.path / "items.jsonl", home.path / "events.csv"
    write_items(items, size)
    write_events(events, size, size, EVENTS_A_READER * size)
    return ["--items", str(items), "--events", str(events)]


def shape(home: Home, size: int) -> list[str]:
    write_links(home.path / "edges.csv", LINKS_A_PAGE * size)
    return ["--edges", str(home.path / "edges.csv")]


# Each writes a pipeline's input, and gives the options that name it.
INPUTS: dict[str, Callable[[Home, int], list[str]]] = {f.__name__: f for f in (history, digest, recommend, shape)}


def run_pipeline(pipeline: str, size: int, settings: str) -> dict[str, list[Usage]]:
    """In a new home. Each stage comes with its laps, since lines of progress divide a long one."""
    stages: dict[str, list[Usage]] = {}
    laps: list[Usage] = []

    def follow(line: str, lap: Usage) -> None:
        print(f"{size:,}: {line}", file=sys.stderr)
        laps.append(lap)
        if ended := STAGE_ENDED.match(line):
            stages[ended[1]] = laps.copy()
            laps.clear()

    with TemporaryDirectory() as folder:
        home = Home(Path(folder))
        home.settings_file.write_text(f"[digest]\nclosely_read_mentions = 0\n{settings}")  # opinion is no step here
        command = [WEBLODE, "run", pipeline, "--day", str(DAYS[0]), *INPUTS[pipeline](home, size)]
        measure(command, os.environ | {"WEBLODE_HOME": folder}, follow)
    return stages


def report(step: str, *sizes: list[Usage]) -> None:
    small, large = (sum(lap.wall for lap in laps) for laps in sizes)
    peaks = "; ".join(f"{max(lap.peak_bytes for lap in laps) / 1e9:.2f}" for laps in sizes)
    own_peaks = "; ".join(f"{max(lap.own_peak_bytes for lap in laps) / 1e9:.2f}" for laps in sizes)
    print(f"| {step} | {small:.0f}; {large:.0f} | {large / small:.1f} | {peaks} | {own_peaks} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"{', '.join(STEPS)}; by default all")
    parser.add_argument("--size", type=int, default=700, help="the smaller one")
    options = parser.parse_args()
    steps, sizes = options.steps or list(STEPS), (options.size, GROWTH * options.size)
    if unknown := set(steps) - set(STEPS):
        parser.error(f"no such step: {', '.join(sorted(unknown))}")
    with TemporaryDirectory() as folder, running_cluster(Path(folder)) as cluster:
        runs = {
            pipeline: [run_pipeline(pipeline, size, cluster.settings()) for size in sizes]
            for pipeline in dict.fromkeys(STEPS[step][0] for step in steps)
        }
    print(f"| Step, at {sizes[0]:,}; {sizes[1]:,} | Seconds | Ratio | Driver's peak, GB | Of which Python |")
    print("| --- " * 5 + "|")
    for step in steps:
        pipeline, stage = STEPS[step]
        report(step, *(stages[stage] for stages in runs[pipeline]))


if __name__ == "__main__":
    main()
