"""The tables. Rows are only ever added, and every change here needs a migration."""

from datetime import UTC, datetime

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

    verdict: Mapped["VerdictRow | None"] = relationship(lazy="joined")
    detections: Mapped[list["DetectionRow"]] = relationship(
        lazy="selectin", order_by="DetectionRow.id"
    )


class VerdictRow(Base):
    """Written when a profile ends, in one transaction with its detections."""

    __tablename__ = "verdict"

    profile_id: Mapped[int] = mapped_column(ForeignKey("profile.id"), primary_key=True)
    ended_at: Mapped[datetime] = mapped_column(UtcTime)
    verdict: Mapped[str]
    reason: Mapped[str]
    frames: Mapped[int]
    length_px: Mapped[int]
    height_px: Mapped[int]
    overview: Mapped[str | None]
    """Like every image, a path below the data folder."""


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
    crop: Mapped[str | None]
