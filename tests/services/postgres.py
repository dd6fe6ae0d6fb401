"""A PostgreSQL server of the tests' own, on loopback, that asks for a password."""

import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.services.servers import free_port

USER = "tester"
SYSTEM_USER = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root


class Postgres:
    def __init__(self, folder):
        self.folder, self.port, self.password = folder, free_port(), secrets.token_hex(12)

    def url(self, database):
        """Without the password, which goes in PGPASSWORD."""
        return f"postgresql://{USER}@127.0.0.1:{self.port}/{database}"

    def connect(self, database="postgres"):
        return psycopg.connect(self.url(database), password=self.password, autocommit=True)

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return name

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -F"
        self.run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate")

    def run(self, program, *arguments):
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        command = [debian[-1] if debian else program, *arguments]
        subprocess.run(command, cwd=self.folder, user=SYSTEM_USER, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def running_postgres():
    with TemporaryDirectory(prefix="weblode-postgres-") as folder:  # pytest's own folders are closed to other users
        server = Postgres(Path(folder))
        (server.folder / "password").write_text(server.password)
        if SYSTEM_USER:
            shutil.chown(folder, SYSTEM_USER)
        server.run("initdb", "data", "-U", USER, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N")
        server.start()
        try:
            yield server
        finally:
            server.stop()
