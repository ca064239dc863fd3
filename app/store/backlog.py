"""Where the exchange with the PLC stood when the station last stopped."""

from sqlalchemy import Connection, select

from app.plc.link import Backlog, Notice
from app.store.tables import ProfileRow, SignalRow, VerdictRow
from app.verdict import Grade, Verdict
from camera.faults import Reason


def read_backlog(connection: Connection, limit: int) -> Backlog:
    """Results are acknowledged in order, so all after the last acknowledged one are still owed."""
    newest = select(SignalRow).order_by(SignalRow.id.desc()).limit(1)
    numbered = connection.execute(newest.where(SignalRow.number.is_not(None))).first()
    acknowledged = connection.execute(newest.filter_by(event="acknowledged")).first()
    owed = (
        select(VerdictRow, ProfileRow.plc_part_id)
        .join_from(VerdictRow, ProfileRow)
        .where(ProfileRow.plc_part_id.is_not(None))
        .where(ProfileRow.id > (acknowledged.profile_id if acknowledged else 0))
        .order_by(ProfileRow.id.desc())
        .limit(limit)
    )
    notices = [
        Notice(
            row.profile_id,
            row.plc_part_id,
            Grade(
                Verdict(row.verdict),
                row.reason,
                Reason(row.code),
                row.defect_count,
                row.worst_class,
            ),
        )
        for row in reversed(connection.execute(owed).all())
    ]
    return Backlog(numbered.number if numbered else 0, notices)
