"""Named keys and their roles."""

import hashlib
import secrets
from enum import StrEnum
from typing import NamedTuple

from firedamp_models.messages import FiredampError

LONGEST_NAME = 64
PREFIX = "fd_"  # by which a server knows that a key is worth looking up


class KeyRole(StrEnum):
    """Each may do all that those before it may."""

    READER = "reader"
    TECHNICIAN = "technician"
    ENGINEER = "engineer"

    def includes(self, other: "KeyRole") -> bool:
        return _RANKS[self] >= _RANKS[other]


_RANKS = {role: rank for rank, role in enumerate(KeyRole)}


class User(NamedTuple):
    name: str
    role: KeyRole


def check_name(name: str) -> None:
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()):
        raise FiredampError("bad_key_name", most=LONGEST_NAME)


def new_key() -> str:
    return PREFIX + secrets.token_hex(24)


def digest_of(key: bytes) -> str:
    """A key is 192 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(key.strip()).hexdigest()
