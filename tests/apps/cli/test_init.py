import os
import pty
import subprocess
import sys
from datetime import date

import pytest

from tests.content.crawl.sites import serve  # noqa: F401
from tests.docs.following import Newcomer
from tests.pipelines.digest.watch.pages import front
from weblode.apps.demo.sample.repository import write_repository
from weblode.base.errors import WeblodeError

LINE = '192.0.2.1 - - [{}/Mar/2026:08:05:00 +0800] "GET /a HTTP/1.1" 200 9\n'


@pytest.fixture
def init(home, tmp_path):
    return lambda job, answers=None: Newcomer(home, tmp_path).type(f"weblode init {job}", answers)


def test_in_a_real_terminal_each_answer_is_tried_until_one_works(home, tmp_path, serve):  # noqa: F811
    (tmp_path / "access.log").write_text(LINE.format("09"))
    site, (keyboard, terminal) = serve({}), pty.openpty()
    os.write(keyboard, f"none.log\naccess.log\na b\n{site.url}\nn\nn\n{site.url}\ny\n".encode())
    command = [sys.executable, "-c", "from weblode.apps.cli.main import main; main()", "init", "interests"]
    said = subprocess.check_output(command, cwd=tmp_path, stdin=terminal, text=True, timeout=300)
    os.close(keyboard)
    os.close(terminal)
    assert f"No file is at {tmp_path}/none.log" in said and "gives refused_address" in said
    assert said.endswith("Next: weblode run interests --day 2026-03-09 --log access.log\n")
    settings = home.settings()
    assert (settings.logs.path, settings.logs.site) == (f"{tmp_path}/access.log", site.url)
    assert (list(map(str, settings.crawl.allow_networks)), site.paths) == (["127.0.0.1/32"], ["/robots.txt", "/"])


def test_the_next_command_names_every_file_that_holds_the_day(home, tmp_path, init):
    home.settings_file.write_text('[ logs ] # mine\r\nsite = "https://a.example"\r\n')
    (logs := tmp_path / "my logs").mkdir()
    for age, (name, days) in enumerate({"a": ["09"], "a.1": ["08", "09"], "a.2": ["07"]}.items()):
        (logs / name).write_text("".join(map(LINE.format, days)))
        os.utime(logs / name, (1000 - age, 1000 - age))
    assert init("interests", ["my\\ logs"]).endswith("--day 2026-03-09 --log 'my logs/a' 'my logs/a.1'\n")
    assert (home.settings().logs.path, home.settings().logs.site) == (f"{logs}/*", "https://a.example")


def test_a_site_is_tried_and_added_after_the_users_own_settings(home, init, serve):  # noqa: F811
    own = '# mine\n[watch]\nkeep_assets = true\n[crawl]\nallow_networks = ["127.0.0.0/8"]\ndelay = 0'
    home.settings_file.write_text(own)
    site, closed = serve({"/": front("/a/1")}), serve({"/robots.txt": (503, {}, b"")})
    assert "may be news: 1" in init("digest", [closed.url, site.url, ""])
    assert [watched.url for watched in home.settings().watch.sites] == [f"{site.url}/"]
    written = home.settings_file.read_text()
    assert written.startswith(own)
    assert "stays as it is" in init("digest")
    assert home.settings_file.read_text() == written


def test_a_repositorys_files_are_read_even_after_a_start_without_a_terminal(home, tmp_path, init):
    write_repository(tmp_path / "items.jsonl", tmp_path / "events.csv", date(2026, 3, 9))
    (tmp_path / "wrong.csv").write_text("user,item,action\nann,1,juggle\n")
    init("recommend")
    said = init("recommend", ["none.csv", "'items.jsonl'", "wrong.csv", "events.csv"])
    assert "items can be read" in said and "0 of its first 1 events can be read.\n  1 unknown_action: " in said
    settings = home.settings().recommend
    assert (settings.items, settings.events) == (f"{tmp_path}/items.jsonl", (f"{tmp_path}/events.csv",))


def test_sparks_classes_are_archived_once_in_a_terminal_and_only_in_a_virtual_environment(init, tmp_path, monkeypatch):
    archive = tmp_path / "classes.jsa"
    monkeypatch.setattr("weblode.runner.launch.spark.CLASS_ARCHIVE", archive)
    monkeypatch.setattr(
        "weblode.runner.launch.drivers.driver_command", lambda program: ["sh", "-c", f'echo {program} >> "$0"', archive]
    )
    init("digest", [""])
    (tmp_path / "pyvenv.cfg").touch()
    init("digest")
    assert not archive.exists()
    init("digest", [""])
    init("digest", [""])
    assert archive.read_text() == "class_archive\n"


def test_a_table_that_cannot_be_extended_is_left_to_its_author(home, tmp_path, init):
    home.settings_file.write_text(own := 'logs = { encoding = "gbk" }\n')
    (tmp_path / "a.log").write_text("ann https://a.example/\n")
    with pytest.raises(WeblodeError, match=r'(?s)Add this yourself.*path = ".*a\.log"'):
        init("interests", ["a.log", "n"])
    assert home.settings_file.read_text() == own


@pytest.mark.parametrize("job", ["interests", "digest", "recommend"])
def test_without_a_terminal_nothing_is_asked_and_the_examples_are_valid(home, init, job):
    assert "Enter" not in init(job)
    defaults, written = home.settings(), home.settings_file.read_text()
    init(job)
    assert home.settings_file.read_text() == written
    uncommented = (line.removeprefix("# ") if "=" in line or "[[" in line else line for line in written.splitlines())
    home.settings_file.write_text("\n".join(line for line in uncommented if "oai_url" not in line))
    assert home.settings() != defaults
