"""The start of every service: its logs, and /metrics, /healthz and /readyz."""

import logging
import socket
import threading
from http import HTTPStatus
from http.server import ThreadingHTTPServer
from typing import Any

from prometheus_client import MetricsHandler

from wheelwatch_services.runtime import metrics
from wheelwatch_services.runtime.health import Health
from wheelwatch_services.runtime.logs import start_logging
from wheelwatch_services.runtime.settings import Settings

log = logging.getLogger(__name__)


def start_monitoring(service: str, settings: Settings) -> Health:
    """The service is not ready until it calls `set_fault("service", None)` on the result."""
    start_logging(service, settings.log_level)
    # A series that starts at 0 lets Prometheus see its first rise.
    for outcome in ("ok", "dead_letter"):
        metrics.RECORDS.labels(service, outcome)
    for kind in ("store", "broker"):
        metrics.ERRORS.labels(service, kind)
    if service == "console":
        metrics.CONSOLE_SECONDS.labels("/", 200)
    health = Health(settings)
    health.set_fault("service", "starting")
    metrics.READY.labels(service).set_function(lambda: not health.why_not_ready())
    server = _http_server(settings.http_address, health)
    threading.Thread(target=server.serve_forever, args=(60,), name="http", daemon=True).start()
    log.info("serving metrics and health", extra={"http_port": server.server_port})
    return health


def _http_server(address: str, health: Health) -> ThreadingHTTPServer:
    host, _, port = address.rpartition(":")
    probes = {"/healthz": health.why_not_alive, "/readyz": health.why_not_ready}

    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                super().do_GET()
            elif path in probes:
                faults = probes[path]()
                self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if faults else HTTPStatus.OK)
                self.send_header("Content-Type", "text/plain; charset=utf-8")
                self.end_headers()
                self.wfile.write("".join(f"{line}\n" for line in faults or ["ok"]).encode())
            else:
                self.send_error(HTTPStatus.NOT_FOUND)

        def log_message(self, format: str, *args: Any) -> None:
            """Probes come every few seconds, and would drown the log."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    try:
        return Server((host.strip("[]"), int(port)), Handler)
    except (OSError, OverflowError) as error:
        raise OSError(f"cannot listen on {address} (WHEELWATCH_HTTP_ADDRESS): {error}") from error
