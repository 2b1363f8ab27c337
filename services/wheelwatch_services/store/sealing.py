"""Secrets that must be read back, encrypted with a key that the database and its backups lack."""

import base64
import hashlib

from cryptography.fernet import Fernet, InvalidToken

from wheelwatch.records.errors import InputError

_PREFIX = "fernet-1:"


class WrongKeyError(InputError):
    """The key is missing, or is not the one that sealed the text."""


def seal(text: str, key: str | None) -> str:
    """Without a key, the text stays as it is."""
    return text if key is None else _PREFIX + _cipher(key).encrypt(text.encode()).decode()


def unseal(stored: str, key: str | None) -> str:
    if not stored.startswith(_PREFIX):
        return stored
    try:
        return _cipher(key or "").decrypt(stored.removeprefix(_PREFIX)).decode()
    except InvalidToken:
        raise WrongKeyError("it was added with another WHEELWATCH_WEBHOOK_KEY") from None


def _cipher(key: str) -> Fernet:
    # A slow hash protects guessable passwords. This key is long and random.
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))
