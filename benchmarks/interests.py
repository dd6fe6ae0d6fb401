"""`weblode run interests` on the real Chinese pages, then `weblode demo` and `weblode --help`.

python -m benchmarks.interests [run|demo|help ...]
"""

import json
import os
import random
import subprocess
import sys
import timeit
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import measure

WEBLODE = str(Path(sys.executable).with_name("weblode"))


def run(home: Path) -> str:
    pages = Path(os.environ["WEBLODE_TEST_DATA"]) / "pages"
    labels = map(json.loads, (pages / "gold.jsonl").read_text(encoding="utf-8").rstrip("\n").split("\n"))
    urls = [label["url"] for label in labels if label["lang"] == "zh"]
    chance, log = random.Random(0), home / "visits.log"
    log.write_text("".join(f"reader{chance.randrange(200)} {url}\n" for url in urls * 3), encoding="utf-8")
    subprocess.run([WEBLODE, "archive", "import", pages / "pages.warc.gz"], check=True)
    usage = measure([WEBLODE, "run", "interests", "--day", "2026-01-01", "--log", str(log), "--offline"])
    return f"{len(urls)} pages, {3 * len(urls)} lines, 200 readers: {usage}"


def demo(_: Path) -> str:
    return str(measure([WEBLODE, "demo"]))


def help_text(_: Path) -> str:
    seconds = timeit.repeat(lambda: subprocess.run([WEBLODE, "--help"], capture_output=True, check=True), number=1)
    return f"{min(seconds):.2f} s"


if __name__ == "__main__":
    benchmarks = {"run": run, "demo": demo, "help": help_text}
    for name in sys.argv[1:] or benchmarks:
        with TemporaryDirectory() as folder:
            os.environ["WEBLODE_HOME"] = folder
            print(f"{name}: {benchmarks[name](Path(folder))}", flush=True)
