"""PostgreSQL."""

import os
import secrets
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
from sqlalchemy import make_url

from stack.ports import HOST, free_port
from stack.process import Process
from stack.programs import find_program, run_program


@dataclass(frozen=True)
class Postgres:
    """`url` is libpq's form, for a role that may create databases."""

    url: str
    process: Process | None = None

    def new_database(self) -> str:
        """Create an empty database, and return its URL."""
        name = f"wheelwatch_{secrets.token_hex(4)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        url = make_url(self.url).set(database=name)
        return url.render_as_string(hide_password=False)


@contextmanager
def postgres_server() -> Iterator[Postgres]:
    """Use the server in STACK_POSTGRES, or start one. Raises UnavailableError."""
    if url := os.environ.get("STACK_POSTGRES"):
        yield Postgres(url)
        return
    postgres = find_program("postgres").resolve()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with TemporaryDirectory(prefix="wheelwatch-postgres-") as name:
        folder, port, password = Path(name), free_port(), secrets.token_hex()
        if user:
            shutil.chown(folder, user)
        (folder / "password").write_text(password)
        data = ["-D", str(folder / "data")]
        login = ["--username=wheelwatch", f"--pwfile={folder}/password", "--auth=scram-sha-256"]
        initdb = [str(postgres.with_name("initdb")), "--no-sync", "--no-locale", "--encoding=UTF8"]
        run_program([*initdb, *data, *login], user)
        url = f"postgresql://wheelwatch:{password}@{HOST}:{port}/postgres"
        process = Process(
            "postgres",
            [postgres, *data, "-h", HOST, "-p", str(port), "-k", ""],
            folder / "postgres.log",
            is_ready=lambda: _accepts(url),
            user=user,
            # SIGTERM would wait for every client to leave.
            stop_signal=signal.SIGINT,
        )
        try:
            process.start()
            yield Postgres(url, process)
        finally:
            # Without the last checkpoint, which would only write data that is about to go.
            process.send(signal.SIGQUIT)
            process.wait()


def _accepts(url: str) -> bool:
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True
