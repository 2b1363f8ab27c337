"""A service's settings. Each comes from the variable WHEELWATCH_ and its name in capitals."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    Field,
    FilePath,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from wheelwatch.records.errors import InputError
from wheelwatch_services.store.stores import Stores

_PREFIX = "WHEELWATCH_"
_SHORTEST_KEY = 32
_HOST_AND_PORT = r"[^\s,/]+:\d{1,5}"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    kafka_brokers: Annotated[str, Field(pattern=f"^{_HOST_AND_PORT}(,{_HOST_AND_PORT})*$")] = (
        "127.0.0.1:9092"
    )
    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_SSL"] = "PLAINTEXT"
    kafka_ca_file: FilePath | None = None
    kafka_cert_file: FilePath | None = None
    kafka_key_file: FilePath | None = None
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None

    topic_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$")] = (
        "wheelwatch"
    )
    """Of every topic, consumer group and transactional id."""
    partitions: PositiveInt = 12
    replication_factor: PositiveInt | None = None
    """None for the broker's default."""
    large_recording_bytes: PositiveInt = 32 * 1024 * 1024

    store: Path = Path("wheelwatch-store")
    """The folder of whichever of the next two is not set."""
    archive: str | None = None
    database_url: SecretStr | None = None
    webhook_key: SecretStr | None = None
    webhook_key_file: FilePath | None = None

    http_address: Annotated[str, Field(pattern=f"^{_HOST_AND_PORT}$")] = "127.0.0.1:0"
    """Of /metrics, /healthz and /readyz. Port 0 takes a free one, which is logged."""
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    session_timeout_s: PositiveFloat = 10
    max_poll_interval_s: PositiveFloat = 900
    publish_timeout_s: PositiveFloat = 30
    commit_interval_s: PositiveFloat = 2
    check_interval_s: PositiveFloat = 5
    stage_timeout_s: PositiveFloat = 600
    drain_timeout_s: PositiveFloat = 25
    late_after_s: PositiveFloat = 60
    max_attempts: PositiveInt = 5

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        protocol = self.kafka_security_protocol
        has_login = (self.kafka_username is not None, self.kafka_password is not None)
        if any(has_login) != (protocol == "SASL_SSL") or any(has_login) != all(has_login):
            raise ValueError(
                f"{_PREFIX}KAFKA_SECURITY_PROTOCOL=SASL_SSL, {_PREFIX}KAFKA_USERNAME and "
                f"{_PREFIX}KAFKA_PASSWORD go together; set all three or none"
            )
        if (self.kafka_cert_file is None) != (self.kafka_key_file is None):
            raise ValueError(f"set both {_PREFIX}KAFKA_CERT_FILE and {_PREFIX}KAFKA_KEY_FILE")
        if protocol == "PLAINTEXT" and (self.kafka_ca_file or self.kafka_cert_file):
            raise ValueError(
                f"a certificate is named, but PLAINTEXT would not use it; set "
                f"{_PREFIX}KAFKA_SECURITY_PROTOCOL to SSL or SASL_SSL"
            )
        if self.max_poll_interval_s < self.session_timeout_s:
            raise ValueError(
                f"{_PREFIX}MAX_POLL_INTERVAL_S must be at least {_PREFIX}SESSION_TIMEOUT_S"
            )
        if self.webhook_key and self.webhook_key_file:
            raise ValueError(f"set {_PREFIX}WEBHOOK_KEY or {_PREFIX}WEBHOOK_KEY_FILE, not both")
        if (key := self._webhook_key()) is not None and len(key) < _SHORTEST_KEY:
            raise ValueError(f"{_PREFIX}WEBHOOK_KEY needs {_SHORTEST_KEY} random characters")
        return self

    def _webhook_key(self) -> str | None:
        if self.webhook_key_file:
            return self.webhook_key_file.read_text(errors="replace").strip()
        return self.webhook_key.get_secret_value().strip() if self.webhook_key else None

    def stores(self) -> Stores:
        """Return the archive and the database, as yet unopened."""
        archive: Path | str = self.archive or self.store / "archive"
        if isinstance(archive, str) and "://" not in archive:
            archive = Path(archive)
        if self.database_url is None:
            return Stores(archive, Stores.in_folder(self.store).database_url, self._webhook_key())
        return Stores(archive, self.database_url.get_secret_value(), self._webhook_key())


AnySettings = TypeVar("AnySettings", bound=BaseSettings)


def from_environment(settings_type: type[AnySettings], **overrides: Any) -> AnySettings:
    """Read settings. Raises InputError, which names each wrong variable but never its value."""
    try:
        return settings_type(**overrides)
    except ValidationError as error:
        prefix = settings_type.model_config.get("env_prefix", "")
        faults = [
            f"{prefix}{str(each['loc'][0]).upper()}: {each['msg']}"
            if each["loc"]
            else each["msg"].removeprefix("Value error, ")
            for each in error.errors()
        ]
        raise InputError("; ".join(faults)) from None
