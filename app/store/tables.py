"""The tables. No record is ever edited, and every change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, DateTime, Dialect, ForeignKey, MetaData, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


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
    shift: Mapped[str | None]
    lot: Mapped[str | None]
    die: Mapped[str | None]
    order: Mapped[str | None]
    check_bar: Mapped[bool | None]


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
    """Written after its file, and deleted before it. It shows a defect or the whole profile."""

    __tablename__ = "image"

    id: Mapped[int] = mapped_column(primary_key=True)
    profile_id: Mapped[int] = mapped_column(ForeignKey("profile.id"), index=True)
    detection_id: Mapped[int | None] = mapped_column(ForeignKey("detection.id"))
    path: Mapped[str]
    """Below the data folder."""
    size: Mapped[int | None]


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


class FrameRow(Base):
    """A full frame. It is written after its file, and deleted before it."""

    __tablename__ = "frame"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    profile_id: Mapped[int] = mapped_column(ForeignKey("profile.id"), index=True)
    face: Mapped[str]
    from_mm: Mapped[float]
    """Of its left edge, from the profile's leading end."""
    mm_per_px: Mapped[float]
    width_px: Mapped[int]
    height_px: Mapped[int]
    boxes: Mapped[list[list[int]]] = mapped_column(JSON)
    """Where the detector saw defects in it, in its own pixels."""
    path: Mapped[str]
    size: Mapped[int]


class ReviewRow(Base):
    """What an engineer made of a detection, of a defect that they drew, or of a frame."""

    __tablename__ = "review"

    id: Mapped[int] = mapped_column(primary_key=True)
    profile_id: Mapped[int] = mapped_column(ForeignKey("profile.id"), index=True)
    at: Mapped[datetime] = mapped_column(UtcTime)
    who: Mapped[str]
    why: Mapped[str]
    action: Mapped[str]
    frame_id: Mapped[int | None] = mapped_column(ForeignKey("frame.id"), index=True)
    """The frame that was on the screen."""
    detection_id: Mapped[int | None] = mapped_column(ForeignKey("detection.id"))
    drawn: Mapped[str | None]
    """Ties together the rows about one drawn defect."""
    class_name: Mapped[str | None]
    face: Mapped[str | None]
    x0_mm: Mapped[float | None]
    y0_mm: Mapped[float | None]
    x1_mm: Mapped[float | None]
    y1_mm: Mapped[float | None]


class OverrideRow(Base):
    __tablename__ = "override"

    id: Mapped[int] = mapped_column(primary_key=True)
    profile_id: Mapped[int] = mapped_column(ForeignKey("profile.id"), index=True)
    at: Mapped[datetime] = mapped_column(UtcTime)
    who: Mapped[str]
    why: Mapped[str]
    verdict: Mapped[str]


class AuditRow(Base):
    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(UtcTime)
    who: Mapped[str | None]
    """None for the operator."""
    act: Mapped[str] = mapped_column(index=True)
    subject: Mapped[str]
    detail: Mapped[dict[str, Any]] = mapped_column(JSON)


class EngineerRow(Base):
    """A name's newest row counts. Without a hash, the engineer has been removed."""

    __tablename__ = "engineer"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    password_hash: Mapped[str | None]


class KindRow(Base):
    """Numbers a class on a face, for the digest."""

    __tablename__ = "kind"

    id: Mapped[int] = mapped_column(primary_key=True)
    class_name: Mapped[str]
    face: Mapped[str]


class DigestRow(Base):
    """No record, but what filters and charts need of a profile's records, in one narrow row."""

    __tablename__ = "digest"

    profile_id: Mapped[int] = mapped_column(ForeignKey("profile.id"), primary_key=True)
    started_us: Mapped[int]
    source: Mapped[str]
    check_bar: Mapped[bool]
    verdict: Mapped[str]
    final: Mapped[str | None]
    """The verdict after any override. None while the profile is in progress."""
    reviewed: Mapped[bool]
    overridden: Mapped[bool]
    shift: Mapped[str | None]
    lot: Mapped[str | None]
    die: Mapped[str | None]
    order: Mapped[str | None]
    recipe: Mapped[str | None]
    classes: Mapped[str]
    spots: Mapped[str]
