"""The tables. Rows are only ever added, and every change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, DateTime, Dialect, ForeignKey, MetaData, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship


class UtcTime(TypeDecorator[datetime]):
    """SQLite keeps no time zone, so times are stored in UTC and come back marked as such."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    metadata = MetaData(naming_convention={"ix": "ix_%(column_0_label)s"})


class RecipeRow(Base):
    """A recipe's files as they were when a profile was inspected with them."""

    __tablename__ = "recipe"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    version: Mapped[int]
    text: Mapped[str]
    taught: Mapped[str] = mapped_column(deferred=True)


class ProfileRow(Base):
    """Written when a profile starts. Ids give the order; the part id is data, never a key."""

    __tablename__ = "profile"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    part_id: Mapped[str] = mapped_column(index=True)
    started_at: Mapped[datetime] = mapped_column(UtcTime, index=True)
    source: Mapped[str]
    model: Mapped[str]
    device: Mapped[str]
    thresholds: Mapped[dict[str, float]] = mapped_column(JSON)
    recipe_id: Mapped[int | None] = mapped_column(ForeignKey("recipe.id"))
    calibration: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    coverage: Mapped[str | None]
    """`measured` or `assumed`."""
    plc_part_id: Mapped[int | None]
    """Set where a result is owed to the PLC's registers."""
    shadow: Mapped[bool | None]

    recipe: Mapped[RecipeRow | None] = relationship(lazy="selectin")
    images: Mapped[list["ImageRow"]] = relationship(lazy="selectin")
    signals: Mapped[list["SignalRow"]] = relationship(lazy="selectin", order_by="SignalRow.id")
    verdict: Mapped["VerdictRow | None"] = relationship(lazy="joined")
    detections: Mapped[list["DetectionRow"]] = relationship(
        lazy="selectin", order_by="DetectionRow.id"
    )


class VerdictRow(Base):
    """Written when a profile ends, in one transaction with its defects."""

    __tablename__ = "verdict"

    profile_id: Mapped[int] = mapped_column(ForeignKey("profile.id"), primary_key=True)
    ended_at: Mapped[datetime] = mapped_column(UtcTime)
    verdict: Mapped[str]
    reason: Mapped[str]
    frames: Mapped[int]
    length_px: Mapped[int]
    height_px: Mapped[int]
    length_mm: Mapped[float | None]
    code: Mapped[int | None]
    defect_count: Mapped[int | None]
    worst_class: Mapped[int | None]


class DetectionRow(Base):
    __tablename__ = "detection"

    id: Mapped[int] = mapped_column(primary_key=True)
    profile_id: Mapped[int] = mapped_column(ForeignKey("profile.id"), index=True)
    is_defect: Mapped[bool]
    """False for a trace, which scored between the logging floor and its threshold."""
    class_name: Mapped[str]
    score: Mapped[float]
    x0_px: Mapped[float]
    y0_px: Mapped[float]
    x1_px: Mapped[float]
    y1_px: Mapped[float]
    face: Mapped[str | None]
    x0_mm: Mapped[float | None]
    y0_mm: Mapped[float | None]
    x1_mm: Mapped[float | None]
    y1_mm: Mapped[float | None]
    outcome: Mapped[str | None]
    rule: Mapped[str | None]


class ImageRow(Base):
    """Written after its file. It shows a defect, or else the whole profile."""

    __tablename__ = "image"

    id: Mapped[int] = mapped_column(primary_key=True)
    profile_id: Mapped[int] = mapped_column(ForeignKey("profile.id"), index=True)
    detection_id: Mapped[int | None] = mapped_column(ForeignKey("detection.id"))
    path: Mapped[str]
    """Below the data folder."""


class SignalRow(Base):
    """What the line was told of a profile, or what it acknowledged."""

    __tablename__ = "signal"

    id: Mapped[int] = mapped_column(primary_key=True)
    profile_id: Mapped[int] = mapped_column(ForeignKey("profile.id"), index=True)
    at: Mapped[datetime] = mapped_column(UtcTime)
    event: Mapped[str]
    number: Mapped[int | None]
    verdict: Mapped[str]
    code: Mapped[int]
