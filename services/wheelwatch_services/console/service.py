"""Run the console, with metrics and health on their own port like every service."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn

from wheelwatch_services.console.app import create_app
from wheelwatch_services.console.settings import ConsoleSettings
from wheelwatch_services.operations.timers import background
from wheelwatch_services.runtime.monitoring import start_monitoring
from wheelwatch_services.runtime.settings import Settings
from wheelwatch_services.store.errors import StoreError
from wheelwatch_services.store.stores import Stores

_RETRY_S = 1
_WAIT_AT_END_S = 10


def serve(
    settings: Settings, console: ConsoleSettings, stores: Stores, on_start: Callable[[str], None]
) -> None:
    """Serve until a signal comes, as KeyboardInterrupt. `on_start` is given the URL to open."""
    # A wrong URL or a newer schema is refused here, but an outage is waited out.
    with suppress(StoreError):
        stores.database.check()
    config = uvicorn.Config(
        create_app(console, stores),
        log_config=None,
        # A query can hold a sign-in's code.
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        ssl_certfile=console.cert_file,
        ssl_keyfile=console.key_file,
        # Longer than a load balancer's, which would otherwise reuse a closed connection.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=round(settings.drain_timeout_s),
    )
    config.load()
    # Once drained, uvicorn raises the signal again. This lets the stores close first.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    host, _, port = console.address.rpartition(":")
    with _listen(host, int(port)) as listener:
        health = start_monitoring("console", settings)
        # The archive is left out: without it only the signals are missing.
        health.watch("database", lambda: stores.database.check())
        health.set_fault("service", None)
        scheme = "https" if console.cert_file else "http"
        on_start(console.url or f"{scheme}://{host}:{listener.getsockname()[1]}")
        # Without an alerter, as on one machine, nothing else would escalate a case.
        with _timers(stores):
            uvicorn.Server(config).run([listener])


@contextmanager
def _timers(stores: Stores) -> Iterator[None]:
    """Run them from when the database first answers."""
    stopping = threading.Event()

    def run() -> None:
        while not stopping.is_set():
            with suppress(StoreError), background(stores.database):
                stopping.wait()
            stopping.wait(_RETRY_S)

    thread = threading.Thread(target=run, name="timers", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(_WAIT_AT_END_S)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        raise OSError(
            f"cannot listen on {host}:{port} ({error.strerror}); choose another with --address"
        ) from error
    # Otherwise each answer's body waits 40 ms for the acknowledgement of its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
