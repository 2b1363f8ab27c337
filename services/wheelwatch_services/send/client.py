"""One attempt to upload one recording."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import grpc

from wheelwatch.records.consist import Consist
from wheelwatch.records.errors import InputError
from wheelwatch.records.recording import Recording
from wheelwatch.wire.upload import (
    CONSIST_METHOD,
    METHOD,
    SERVICE,
    decode_consist_response,
    decode_response,
    encode_consist_request,
    encode_upload,
)
from wheelwatch_services.addresses import is_loopback

_OPTIONS = [
    # Spreads uploads over all the addresses of a name.
    ("grpc.lb_policy_name", "round_robin"),
    # By default gRPC would wait up to two minutes after an outage before it connects again.
    ("grpc.max_reconnect_backoff_ms", 5_000),
    # A mobile link can die without closing its connections.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
]
# The deadline is for an ingest that answers pings but never finishes, so it allows a slow link.
_DEADLINE_S = 120
_SLOWEST_BYTES_S = 8_000


class AccessError(InputError):
    """The credential or the site is wrong, so no recording will pass until that is put right."""


class TryLaterError(OSError):
    """Ingest is down or busy. It may hold the passage already, but a repeat is harmless."""


_ERRORS = {
    grpc.StatusCode.INVALID_ARGUMENT: InputError,
    grpc.StatusCode.UNAUTHENTICATED: AccessError,
    grpc.StatusCode.PERMISSION_DENIED: AccessError,
}


class IngestClient:
    """A connection to ingest, which threads may share."""

    def __init__(self, address: str, ca_file: Path | None = None) -> None:
        """Use TLS, unless `address` is loopback and there is no `ca_file`."""
        self.address = address
        loopback = is_loopback(address)
        options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not loopback))]
        self._plain = loopback and ca_file is None
        if self._plain:
            self._channel = grpc.insecure_channel(address, options)
        else:
            trusted = grpc.ssl_channel_credentials(_read_authorities(ca_file) if ca_file else None)
            self._channel = grpc.secure_channel(address, trusted, options)
        self._upload: grpc.StreamUnaryMultiCallable[bytes, str] = self._channel.stream_unary(
            f"/{SERVICE}/{METHOD}", response_deserializer=decode_response
        )

    def upload(
        self,
        credential: str,
        site_id: str,
        recording_name: str,
        recording: Recording,
        consist: Consist | None = None,
    ) -> str:
        """Return the passage's id, once the archive and the broker both hold it.

        Raises AccessError, another InputError for a refused recording, or TryLaterError.
        """
        size_bytes = sum(samples.nbytes for samples in recording.channels.values())
        with self._reporting_failure():
            return self._upload(
                encode_upload(site_id, recording_name, recording, consist),
                timeout=_DEADLINE_S + size_bytes / _SLOWEST_BYTES_S,
                metadata=_bearer(credential),
            )

    def set_consist(self, credential: str, passage_id: str, consist: Consist) -> str | None:
        """Return why the consist names no wheel, if that is known yet. Raises as `upload` does."""
        call: grpc.UnaryUnaryMultiCallable[bytes, bytes] = self._channel.unary_unary(
            f"/{SERVICE}/{CONSIST_METHOD}"
        )
        request = encode_consist_request(passage_id, consist)
        with self._reporting_failure():
            return decode_consist_response(call(request, _DEADLINE_S, _bearer(credential)))

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            kind = _ERRORS.get(error.code(), TryLaterError)
            message = f"{self.address}: {error.details()} ({error.code().name})"
            # A TLS server hangs up on plain text, and gRPC says no more than that.
            if self._plain and re.search("Socket closed|reset by peer", message):
                message += "; if ingest serves TLS, name its authority with --ca-file"
            raise kind(message) from error

    def close(self) -> None:
        self._channel.close()


def _bearer(credential: str) -> tuple[tuple[str, str]]:
    return (("authorization", f"Bearer {credential}"),)


def _read_authorities(ca_file: Path) -> bytes:
    pem = ca_file.read_bytes()
    try:
        # gRPC would only say, at each attempt, that it cannot connect.
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(ca_file)
    except ssl.SSLError as error:
        raise InputError(f"{ca_file}: holds no certificate; name a PEM file") from error
    return pem
