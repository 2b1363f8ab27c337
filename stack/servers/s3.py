"""S3, as SeaweedFS serves it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from obstore.exceptions import BaseError
from obstore.store import S3Store

from stack.ports import HOST, free_port, is_listening
from stack.process import Process
from stack.programs import UnavailableError, find_program

_BUCKET = "wheelwatch"
_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


@dataclass(frozen=True)
class S3:
    """`environment` holds the AWS_* variables that a client needs.

    They always include keys, since a client without any asks the cloud's metadata service.
    """

    url: str
    environment: dict[str, str]
    process: Process | None = None

    def new_archive(self) -> str:
        """Return an `s3://` URL under which nothing is stored."""
        return f"{self.url}/{secrets.token_hex(4)}"


@contextmanager
def s3_server() -> Iterator[S3]:
    """Use the bucket in STACK_S3, or start a server. Raises UnavailableError."""
    if url := os.environ.get("STACK_S3"):
        if not all(key in os.environ for key in _KEYS):
            raise UnavailableError(f"STACK_S3 is set, so set {' and '.join(_KEYS)} too")
        settings = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
        yield S3(url.rstrip("/"), settings)
        return
    weed = find_program("weed")
    with TemporaryDirectory(prefix="wheelwatch-s3-") as name:
        folder, port = Path(name), free_port()
        environment = {key: secrets.token_hex(10) for key in _KEYS} | {
            "AWS_ENDPOINT": f"http://{HOST}:{port}",
            "AWS_REGION": "us-east-1",
            "AWS_ALLOW_HTTP": "true",
        }
        process = Process(
            "seaweedfs",
            [weed, "server", *_options(folder, port)],
            folder / "seaweedfs.log",
            is_ready=lambda: is_listening(port) and _stores(environment),
            environment=environment,
        )
        try:
            process.start()
            yield S3(f"s3://{_BUCKET}", environment, process)
        finally:
            process.kill()


def _options(folder: Path, s3_port: int) -> list[str]:
    inner = ["master.port", "volume.port", "filer.port"]
    inner += [f"{part}.port.grpc" for part in ("master", "volume", "filer", "s3")]
    options = {name: free_port() for name in inner} | {
        "dir": folder,
        "ip": HOST,
        "ip.bind": HOST,
        "master.telemetry": "false",
        # Without peers there is no election to wait for.
        "master.peers": "none",
        "master.volumeSizeLimitMB": 1024,
        "volume.max": 100,
        "volume.preStopSeconds": 0,
        "filer.localSocket": folder / "filer.sock",
        "s3": "true",
        "s3.ip.bind": HOST,
        "s3.port": s3_port,
        "s3.port.iceberg": 0,
        "s3.localSocket": folder / "s3.sock",
    }
    return [f"-{name}={value}" for name, value in options.items()]


def _stores(environment: dict[str, str]) -> bool:
    """Try one write, which also makes SeaweedFS create the bucket."""
    store = S3Store(
        _BUCKET,
        endpoint=environment["AWS_ENDPOINT"],
        access_key_id=environment["AWS_ACCESS_KEY_ID"],
        secret_access_key=environment["AWS_SECRET_ACCESS_KEY"],
        client_options={"allow_http": True, "timeout": timedelta(seconds=10)},
        retry_config={"max_retries": 0},
    )
    try:
        # Large enough to need a volume, which is the last part to come up.
        store.put("ready", bytes(2**16))
    except BaseError:
        return False
    return True
