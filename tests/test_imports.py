"""Imports run one way: dags → plugins → weblode ← spark_jobs."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FORBIDDEN = {
    "weblode": {"airflow", "pyspark", "spark_jobs", "weblode_airflow"},
    "spark_jobs": {"airflow", "weblode_airflow"},
    "plugins": {"pyspark", "spark_jobs"},
    "dags": {"pyspark", "spark_jobs"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_run_one_way(folder):
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    assert [(path, name) for path in files for name in imported(path) if name in FORBIDDEN[folder]] == []


def test_the_command_starts_without_the_heavy_libraries():
    code = "import sys, weblode.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "typer" in loaded
    assert {"numpy", "pyarrow", "pydantic", "sqlalchemy"}.isdisjoint(loaded)
