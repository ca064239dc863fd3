"""Who the engineers are, and which of them is logged in."""

import hashlib
import hmac
import secrets
import time
import unicodedata
from collections.abc import Callable

from sqlalchemy import Connection, insert, select

from app.errors import AccessError
from app.store.audit import Act, add_entry, note
from app.store.database import Database
from app.store.tables import EngineerRow

SHORTEST_PASSWORD, LONGEST_NAME = 8, 40
_SCRYPT_COST = (2**15, 8, 3)
_SCRYPT_MEMORY = 1 << 26
_TRIES, _LOCKED_S = 5, 30


class Access:
    """Hashing a password takes a moment, so a window calls those methods in the background."""

    def __init__(
        self,
        database: Database,
        idle_s: Callable[[], float],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._database, self._idle_s, self._clock = database, idle_s, clock
        self._engineer: str | None = None
        self._active_at = self._refused_at = 0.0
        self._refusals = 0

    @property
    def engineer(self) -> str | None:
        if self._clock() - self._active_at > self._idle_s():
            self._engineer = None
        return self._engineer

    def require(self) -> str:
        if (engineer := self.engineer) is None:
            raise AccessError("an engineer must log in for this")
        return engineer

    def touch(self) -> None:
        if self.engineer:
            self._active_at = self._clock()

    def names(self) -> list[str]:
        with self._database.reading() as connection:
            return sorted(_hashes(connection))

    def log_in(self, name: str, password: str) -> None:
        if self._refusals >= _TRIES and self._clock() - self._refused_at < _LOCKED_S:
            raise AccessError(f"too many wrong tries; wait {_LOCKED_S} seconds")
        with self._database.reading() as connection:
            stored = _hashes(connection).get(name := name.strip())
        if not (stored and _matches(password, stored)):
            self._refusals, self._refused_at = self._refusals + 1, self._clock()
            # An unknown name is often a password, typed into the wrong field.
            note(self._database, None, Act.LOGIN_REFUSED, name if stored else "")
            raise AccessError("the name or the password is wrong")
        note(self._database, name, Act.LOGIN)
        self._refusals, self._active_at, self._engineer = 0, self._clock(), name

    def log_out(self) -> None:
        self._engineer = None

    def set_password(self, name: str, password: str) -> None:
        """Adds the engineer if need be. The very first needs no login, and is logged in."""
        name = name.strip()
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise AccessError(f"a name needs 1 to {LONGEST_NAME} characters")
        if len(password) < SHORTEST_PASSWORD:
            raise AccessError(f"a password needs {SHORTEST_PASSWORD} characters or more")
        password_hash = _hashed(password, secrets.token_bytes(16), *_SCRYPT_COST)
        with self._database.writing("record the engineer") as connection:
            known = _hashes(connection)
            who = self.require() if known else name
            connection.execute(insert(EngineerRow), {"name": name, "password_hash": password_hash})
            change = "new password" if name in known else "added"
            add_entry(connection, who, Act.ENGINEER, name, change=change)
        self._active_at, self._engineer = self._clock(), who

    def remove(self, name: str) -> None:
        if name == (who := self.require()):
            raise AccessError("nobody can remove themselves, so that an engineer always remains")
        with self._database.writing("remove the engineer") as connection:
            connection.execute(insert(EngineerRow), {"name": name, "password_hash": None})
            add_entry(connection, who, Act.ENGINEER, name, change="removed")


def _hashes(connection: Connection) -> dict[str, str]:
    rows = connection.execute(select(EngineerRow).order_by(EngineerRow.id))
    newest = {row.name: row.password_hash for row in rows}
    return {name: stored for name, stored in newest.items() if stored}


def _hashed(password: str, salt: bytes, n: int, r: int, p: int) -> str:
    typed = unicodedata.normalize("NFKC", password).encode()  # as any input method gives it
    key = hashlib.scrypt(typed, salt=salt, n=n, r=r, p=p, maxmem=_SCRYPT_MEMORY)
    return f"scrypt${n}${r}${p}${salt.hex()}${key.hex()}"


def _matches(password: str, stored: str) -> bool:
    _, *cost, salt, _ = stored.split("$")
    return hmac.compare_digest(_hashed(password, bytes.fromhex(salt), *map(int, cost)), stored)
