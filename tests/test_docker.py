"""What can be known of docker/ without an engine."""

import os
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from tests.apps.web.filling import client_of
from tests.services.hdfs import JARS
from weblode.settings import load_settings

DOCKER = Path(__file__).parents[1] / "docker"
COMPOSE = (DOCKER / "compose.yaml").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]


def test_every_service_has_a_health_check_and_publishes_only_on_loopback():
    for name, service in SERVICES.items():
        assert service["healthcheck"]["test"], name
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", [])), name
        assert set(service.get("depends_on", [])) <= set(SERVICES), name


def test_one_service_builds_the_image_that_the_others_share():
    assert [service["image"] for service in SERVICES.values() if "build" in service] == ["weblode"]


def test_host_names_are_valid_for_java_and_the_service_trusts_the_hosts_proxy():
    assert "_" not in yaml.safe_load(COMPOSE)["networks"]["default"]["name"] + "".join(SERVICES)
    assert "172.16.0.0/12" in SERVICES["service"]["environment"]["FORWARDED_ALLOW_IPS"]


@pytest.fixture
def prepared(tmp_path):
    """A copy of docker/, after make-env.sh."""
    (folder := tmp_path / "docker").mkdir()
    folder.chmod(0o755)
    shutil.copy(DOCKER / "weblode.toml", folder)
    subprocess.run([shutil.copy(DOCKER / "make-env.sh", folder)], check=True)
    return folder


def start(home, settings_file):
    command = ["sh", DOCKER / "link-settings.sh", settings_file, "echo", "started"]
    return subprocess.run(command, env=os.environ | {"WEBLODE_HOME": str(home.path)}, capture_output=True, text=True)


def test_every_password_is_required_and_is_made_once_at_random(prepared):
    written = (prepared / ".env").read_text()
    made = dict(line.split("=") for line in written.split())
    assert set(re.findall(r"\$\{(\w+_PASSWORD)(..)", COMPOSE)) == {(name, ":?") for name in made}
    assert len(set(made.values())) == len(made) and min(map(len, made.values())) >= 32
    assert (prepared / ".env").stat().st_mode & 0o077 == 0
    subprocess.run([prepared / "make-env.sh"], check=True)
    assert (prepared / ".env").read_text() == written


def test_the_app_edits_the_hosts_settings_which_no_other_account_reaches(home, prepared):
    file = prepared / "settings" / "weblode.toml"
    file.write_text("# mine\n")
    home.settings_file.touch()  # as Docker leaves it where a file was once mounted
    assert start(home, file).stdout == "started\n"
    assert client_of(home).post("settings/names", data={"name": "Tesla", "action": "save"}).status_code == 303
    assert [path.stat().st_mode & 0o777 for path in (prepared, file.parent, file)] == [0o700, 0o777, 0o666]
    subprocess.run([prepared / "make-env.sh"], check=True)
    assert start(home, file).stdout == "started\n"
    assert file.read_text() == '# mine\n\n[brief]\nfollow = ["Tesla"]\n'


def test_nothing_starts_without_its_settings(home, tmp_path):
    refused = start(home, tmp_path / "none.toml")
    assert (refused.returncode, refused.stdout) == (1, "") and "Run make-env.sh" in refused.stderr


def test_all_who_share_the_home_link_the_settings_and_only_airflow_may_write_them():
    sharing = {name: each for name, each in SERVICES.items() if "home:/var/lib/weblode" in each.get("volumes", [])}
    for name, service in sharing.items():
        (_, script, file), mount = service["entrypoint"], service["volumes"][-1]
        assert f"!{script.removeprefix('source/')}" in (DOCKER.parent / ".dockerignore").read_text().split()
        assert (mount["source"], f"{mount['target']}/weblode.toml") == ("./settings", file)
        assert mount.get("read_only", False) == (name != "airflow")
    assert set(sharing) == {"airflow", "stream", "service"}


def test_the_settings_load_and_name_the_services():
    settings = load_settings(DOCKER / "weblode.toml")
    addresses = [settings.storage.root, settings.warehouse.url, settings.airflow.database, settings.spark.master]
    for address in (*addresses, settings.live.redis, settings.live.kafka):
        assert re.search(r"([\w-]+):\d", address)[1] in SERVICES


def test_the_image_has_the_jars_that_the_tests_run():
    connector = f"org.apache.spark:spark-sql-kafka-0-10_2.13:{version('pyspark')}"
    assert re.findall(r"org\.apache\.\w+:[\w.:-]+", (DOCKER / "Dockerfile").read_text()) == [connector, *JARS]
