"""Makes sense of the frame ids and timestamps that producers report, which cannot be trusted."""

_LAST_GIGE_ID = 0xFFFF
_DRIFT = 200e-6
"""How much faster than the camera's clock the host's may run."""
_LONGEST_TRANSFER_S = 0.25


class FrameIds:
    def __init__(self) -> None:
        self._last: int | None = None
        self._discarded = 0

    def discard(self) -> None:
        """Counts a frame that was reported without its id, so that it is not also called lost."""
        self._discarded += 1

    def lost_before(self, frame_id: int | None) -> int:
        last, discarded = self._last, self._discarded
        self._last, self._discarded = frame_id, 0
        if frame_id is None or last is None or frame_id == last == 0:  # some producers give none
            return 0
        if frame_id <= last:
            if last > _LAST_GIGE_ID or last - frame_id < _LAST_GIGE_ID // 2:
                return 1  # the count began again, so at least its continuity is lost
            frame_id += _LAST_GIGE_ID  # GigE Vision 1.x goes from 65535 to 1
        return max(frame_id - last - 1 - discarded, 0)


class CameraClock:
    """Puts a camera's timestamps on the host's clock, so that a frame fetched late keeps its time.

    The frame that arrived soonest after its timestamp gives the offset between the clocks.
    """

    def __init__(self) -> None:
        self._stamp_s, self.last_at = 0.0, float("-inf")

    def taken_at(self, stamp_s: float, absent_at: float, fetched_at: float) -> float:
        """`absent_at` is when the driver last had nothing to deliver."""
        elapsed_s = stamp_s - self._stamp_s
        at = self.last_at + elapsed_s * (1 + _DRIFT)
        believable = elapsed_s > 0 and at >= absent_at - _LONGEST_TRANSFER_S
        self._stamp_s, self.last_at = stamp_s, min(at, fetched_at) if believable else fetched_at
        return self.last_at
