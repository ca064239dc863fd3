"""Lots and shifts, full frames, reviews, engineers, the audit trail, and the digest."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"

_TAGS = ("shift", "lot", "die", "order")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _profile_id(**keys: Any) -> sa.Column[int]:
    return sa.Column("profile_id", sa.Integer, sa.ForeignKey("profile.id"), nullable=False, **keys)


def upgrade() -> None:
    for column in (*_optional(sa.String, *_TAGS), *_optional(sa.Boolean, "check_bar")):
        op.add_column("profile", column)
    op.add_column("image", sa.Column("size", sa.Integer))
    records: dict[str, list[sa.Column[Any]]] = {
        "frame": [
            _profile_id(index=True),
            *_required(sa.String, "face", "path"),
            *_required(sa.Double, "from_mm", "mm_per_px"),
            *_required(sa.Integer, "width_px", "height_px", "size"),
            *_required(sa.JSON, "boxes"),
        ],
        "review": [
            _profile_id(index=True),
            *_required(sa.DateTime, "at"),
            *_required(sa.String, "who", "why", "action"),
            sa.Column("frame_id", sa.Integer, sa.ForeignKey("frame.id"), index=True),
            sa.Column("detection_id", sa.Integer, sa.ForeignKey("detection.id")),
            *_optional(sa.String, "drawn", "class_name", "face"),
            *_optional(sa.Double, "x0_mm", "y0_mm", "x1_mm", "y1_mm"),
        ],
        "override": [
            _profile_id(index=True),
            *_required(sa.DateTime, "at"),
            *_required(sa.String, "who", "why", "verdict"),
        ],
        "audit": [
            *_required(sa.DateTime, "at"),
            *_optional(sa.String, "who"),
            sa.Column("act", sa.String, nullable=False, index=True),
            *_required(sa.String, "subject"),
            *_required(sa.JSON, "detail"),
        ],
        "engineer": [*_required(sa.String, "name"), *_optional(sa.String, "password_hash")],
        "kind": _required(sa.String, "class_name", "face"),
    }
    for table, columns in records.items():
        key = sa.Column("id", sa.Integer, primary_key=True)
        op.create_table(table, key, *columns, sqlite_autoincrement=table == "frame")
        op.execute(
            f"CREATE TRIGGER {table}_is_never_edited BEFORE UPDATE ON {table} "
            "BEGIN SELECT RAISE(ABORT, 'records are never edited'); END"
        )
    op.create_table(
        "digest",
        _profile_id(primary_key=True),
        *_required(sa.Integer, "started_us"),
        *_required(sa.String, "source", "verdict"),
        *_optional(sa.String, "final"),
        *_required(sa.Boolean, "check_bar", "reviewed", "overridden"),
        *_optional(sa.String, *_TAGS, "recipe"),
        *_required(sa.String, "classes", "spots"),
    )
