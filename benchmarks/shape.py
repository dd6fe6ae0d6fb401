"""`weblode run shape --edges` on a made-up web: a few pages draw most links, and most links stay near their page.

python -m benchmarks.shape [--links 10000000] [--passes]
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.measuring import measure

WEBLODE = str(Path(sys.executable).with_name("weblode"))
DAY = ["--day", "2026-01-01"]


def write_links(path: Path, links: int) -> None:
    chance, pages = np.random.default_rng(0), links // 8
    by_links_given, by_links_drawn = chance.permutation(pages), chance.permutation(pages)
    sources = by_links_given[(pages * chance.random(links) ** 4).astype(int)]
    near = (sources + chance.integers(-50, 50, links)) % pages
    far = by_links_drawn[(pages * chance.random(links) ** 6).astype(int)]
    csv.write_csv(pa.table({"source": sources, "target": np.where(chance.random(links) < 0.7, near, far)}), path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=10_000_000)
    parser.add_argument("--passes", action="store_true", help="walk the graph on Spark, as if it did not fit in memory")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["WEBLODE_HOME"] = folder
        edges = Path(folder) / "edges.csv"
        write_links(edges, arguments.links)
        if arguments.passes:
            (Path(folder) / "weblode.toml").write_text("[shape]\nlinks_in_memory = 0\n")
        usage = measure([WEBLODE, "run", "shape", *DAY, "--edges", str(edges)])
        subprocess.run([WEBLODE, "export", "web_shape", *DAY], check=True)
        print(f"{arguments.links:,} links: {usage}")
