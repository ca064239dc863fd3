"""Recipes, millimetres, signals, and images in a table of their own."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

_NEW_COLUMNS: dict[str, dict[str, type[sa.types.TypeEngine]]] = {  # type: ignore[type-arg]
    "profile": {
        "calibration": sa.JSON,
        "coverage": sa.String,
        "plc_part_id": sa.Integer,
        "shadow": sa.Boolean,
    },
    "verdict": {
        "length_mm": sa.Double,
        **dict.fromkeys(("code", "defect_count", "worst_class"), sa.Integer),
    },
    "detection": {
        **dict.fromkeys(("face", "outcome", "rule"), sa.String),
        **dict.fromkeys(("x0_mm", "y0_mm", "x1_mm", "y1_mm"), sa.Double),
    },
}


def upgrade() -> None:
    op.create_table(
        "recipe",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("taught", sa.String, nullable=False),
    )
    op.create_table(
        "image",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "profile_id", sa.Integer, sa.ForeignKey("profile.id"), nullable=False, index=True
        ),
        sa.Column("detection_id", sa.Integer, sa.ForeignKey("detection.id")),
        sa.Column("path", sa.String, nullable=False),
    )
    op.create_table(
        "signal",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "profile_id", sa.Integer, sa.ForeignKey("profile.id"), nullable=False, index=True
        ),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("event", sa.String, nullable=False),
        sa.Column("number", sa.Integer),
        sa.Column("verdict", sa.String, nullable=False),
        sa.Column("code", sa.Integer, nullable=False),
    )
    for table, columns in _NEW_COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    op.execute("ALTER TABLE profile ADD COLUMN recipe_id INTEGER REFERENCES recipe (id)")
    op.execute(
        "INSERT INTO image (profile_id, detection_id, path) "
        "SELECT profile_id, NULL, overview FROM verdict WHERE overview IS NOT NULL UNION ALL "
        "SELECT profile_id, id, crop FROM detection WHERE crop IS NOT NULL"
    )
    op.drop_column("verdict", "overview")
    op.drop_column("detection", "crop")
    for table in ("recipe", "image", "signal"):
        op.execute(
            f"CREATE TRIGGER {table}_is_never_edited BEFORE UPDATE ON {table} "
            "BEGIN SELECT RAISE(ABORT, 'records are never edited'); END"
        )
