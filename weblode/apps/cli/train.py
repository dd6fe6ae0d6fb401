"""`weblode train` and `weblode recount`."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer

from weblode.base.progress import Progress
from weblode.home import Home


def train(
    model: Literal["keywords", "categories", "entities", "opinion"],
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="JSON Lines, CSV, xlsx or a WARC.")],
    adapt: Annotated[
        bool, typer.Option("--adapt", help="For categories: keep the shipped ones, which the rows' labels replace.")
    ] = False,
) -> None:
    """Fit a model on your own labelled rows.

    It then serves in place of the shipped one. The file is JSON Lines, a JSON array, a workbook, or CSV or TSV with a
    header, and the model's card names its keys. They match in any case, and in Chinese: 标题, 正文, 关键词, 类别,
    实体, 情感. Keywords may share a cell, between commas, semicolons, 、 or |. A polarity may be 正面, 中性 or 负面,
    but not a number, since corpora disagree on what 0 means. Entities need JSON, where a span may be `[0, 3, "PER"]`.
    """
    from weblode.base.assets import save_assets
    from weblode.content.training.outcome import Trained

    home = Home.from_environment()
    training = import_module(f"weblode.content.training.{model}")
    fit = training.adapt if adapt and model == "categories" else training.train
    with Progress(f"training {model}"):
        trained: Trained = fit(file, home.assets())
    print(f"Trained on {trained.rows:,} rows.")
    for score in trained.scores:
        print(f"{score.metric} on {score.rows:,} held-out rows: {score.new:.3f} (current model: {score.current:.3f})")
    if not trained.scores:
        print("The rows are too few to hold some out, so there is no score.")
    for path in save_assets(home.path, trained.files):
        print(f"Saved {path}. Delete it to go back to the shipped model.")


def recount() -> None:
    """Count the archive's words, to suit keywords to it."""
    from weblode.runner.launch.drivers import exec_driver

    exec_driver("recount")
