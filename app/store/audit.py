"""The audit trail: who did what, and when."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, insert, select

from app.store.database import Database
from app.store.tables import AuditRow

PAGE = 100


class Act(StrEnum):
    LOGIN = "login"
    LOGIN_REFUSED = "login_refused"
    ENGINEER = "engineer"
    SETTINGS = "settings"
    RECIPE = "recipe"
    TEACH = "teach"
    SWAP = "swap"
    ROLLBACK = "rollback"
    REVIEW = "review"
    OVERRIDE = "override"
    TRAIN = "train"
    START = "start"
    STOP = "stop"
    CHOOSE_RECIPE = "choose_recipe"
    ACKNOWLEDGE = "acknowledge"


@dataclass(frozen=True)
class Entry:
    id: int
    at: datetime
    who: str | None
    act: str
    subject: str
    detail: dict[str, Any]


def add_entry(
    connection: Connection, who: str | None, act: Act, subject: str = "", **detail: Any
) -> None:
    """`who` is None for the operator."""
    row = {"at": datetime.now(UTC), "who": who, "act": act.value, "subject": subject}
    connection.execute(insert(AuditRow), row | {"detail": detail})


def note(database: Database, who: str | None, act: Act, subject: str = "", **detail: Any) -> None:
    with database.writing("write to the audit trail") as connection:
        add_entry(connection, who, act, subject, **detail)


def read_entries(
    database: Database, *acts: Act, subject: str | None = None, before: int | None = None
) -> list[Entry]:
    """One page, newest first. Without `acts`, of every kind."""
    query = select(AuditRow).order_by(AuditRow.id.desc()).limit(PAGE)
    if acts:
        query = query.where(AuditRow.act.in_(acts))
    if subject is not None:
        query = query.filter_by(subject=subject)
    if before is not None:
        query = query.where(AuditRow.id < before)
    with database.reading() as connection:
        return [Entry(**row) for row in connection.execute(query).mappings()]
