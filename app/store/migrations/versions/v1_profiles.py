"""Profiles, their verdicts and their detections."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "profile",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("part_id", sa.String, nullable=False, index=True),
        sa.Column("started_at", sa.DateTime, nullable=False, index=True),
        sa.Column("source", sa.String, nullable=False),
        sa.Column("model", sa.String, nullable=False),
        sa.Column("device", sa.String, nullable=False),
        sa.Column("thresholds", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "verdict",
        sa.Column("profile_id", sa.Integer, sa.ForeignKey("profile.id"), primary_key=True),
        sa.Column("ended_at", sa.DateTime, nullable=False),
        sa.Column("verdict", sa.String, nullable=False),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("frames", sa.Integer, nullable=False),
        sa.Column("length_px", sa.Integer, nullable=False),
        sa.Column("height_px", sa.Integer, nullable=False),
        sa.Column("overview", sa.String),
    )
    op.create_table(
        "detection",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "profile_id", sa.Integer, sa.ForeignKey("profile.id"), nullable=False, index=True
        ),
        sa.Column("is_defect", sa.Boolean, nullable=False),
        sa.Column("class_name", sa.String, nullable=False),
        sa.Column("score", sa.Double, nullable=False),
        *(sa.Column(f"{side}_px", sa.Double, nullable=False) for side in ("x0", "y0", "x1", "y1")),
        sa.Column("crop", sa.String),
    )
    for table in ("profile", "verdict", "detection"):
        op.execute(
            f"CREATE TRIGGER {table}_is_never_edited BEFORE UPDATE ON {table} "
            "BEGIN SELECT RAISE(ABORT, 'records are never edited'); END"
        )
