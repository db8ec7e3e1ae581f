"""Hashing and checking passwords."""

import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from npi.model.diagnostics import Diagnostic, InputError

MIN_PASSWORD_LENGTH = 12
MAX_PASSWORD_LENGTH = 1000

_hasher = PasswordHasher()
_turns = threading.Semaphore(4)  # each hash takes 64 MiB


def hash_password(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        remedy = f"Use {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters."
        raise InputError(Diagnostic("bad-password", f"The password has {len(password)} characters", remedy))
    with _turns:
        return _hasher.hash(_normalized(password))


def password_matches(password: str, stored: str | None) -> bool:
    """Takes as long with no stored hash, so that the time does not tell which names exist."""
    with _turns:
        try:
            return _hasher.verify(stored or _decoy(), _normalized(password))
        except (VerificationError, InvalidHashError):
            return False


def _normalized(password: str) -> bytes:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFKC", password[: MAX_PASSWORD_LENGTH + 1]).encode(errors="replace")


@cache
def _decoy() -> str:
    return _hasher.hash(secrets.token_bytes())
