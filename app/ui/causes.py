"""For each reason and alarm: what happened, and what to do about it."""

from app.inspection.alarms import Cause, Trouble
from app.ui.language import tr
from camera.faults import Reason


def title(cause: Cause) -> str:
    return _words(cause)[0]


def advice(cause: Cause) -> str:
    return _words(cause)[1]


def _words(cause: Cause) -> tuple[str, str]:
    match cause:
        case Reason.NONE | Reason.LATE | Reason.RESTARTED | Reason.SIMULATED:
            return tr("Not inspected"), ""
        case Reason.DEFECT | Reason.NO_RULE:
            return tr("This defect is not tolerated"), ""
        case Reason.TOO_LARGE:
            return tr("A defect is too large"), ""
        case Reason.TOO_MANY:
            return tr("Too many defects in a metre"), ""
        case Reason.FRAME_LOST | Reason.FRAME_INCOMPLETE:
            return tr("Frames were lost"), tr("Check the camera's cable and trigger.")
        case Reason.DARK:
            return tr("The picture is dark"), tr("Check the light and the lens cap.")
        case Reason.BLOWN_OUT:
            return tr("The picture is too bright"), tr("Shade the line, or shorten the exposure.")
        case Reason.FROZEN:
            return tr("The picture is frozen"), tr("Switch the camera off and on.")
        case Reason.UNLIKE_TAUGHT:
            return tr("Unlike the taught profile"), tr("Check the recipe, guides and light.")
        case Reason.BLURRED:
            return tr("The picture is blurred"), tr("Clean the lens, and check its focus.")
        case Reason.GAP:
            return tr("Part of the profile was not seen"), tr(
                "Slow the line, or check the trigger."
            )
        case Reason.CUT_SHORT:
            return tr("Inspection began or ended in mid-profile"), tr("Run that profile again.")
        case Reason.LENGTH:
            return tr("The profile's length is wrong"), tr("Check the sensor and the gaps.")
        case Reason.CAMERA:
            return tr("A camera is not working"), tr("Check its power and cable.")
        case Reason.DETECTOR:
            return tr("The detector failed"), tr("If it happens again, call an engineer.")
        case Reason.QUEUE_FULL:
            return tr("The station is falling behind"), tr("Slow the line, and check the PLC.")
        case Reason.STORE:
            return tr("Records cannot be written"), tr("Call an engineer to free the disk.")
        case Reason.RECIPE:
            return tr("The recipe is not active"), tr("Wait for it, or choose another.")
        case Reason.UNTAUGHT:
            return tr("The recipe is not taught"), tr("Choose a taught one, or call an engineer.")
        case Reason.PLC_SILENT:
            return tr("The PLC is silent"), tr("Check the PLC and its cable.")
        case Reason.POSITION:
            return tr("The profile's position is in doubt"), tr("Check the encoder and the sensor.")
        case Reason.PART_ID:
            return tr("The part id is in doubt"), tr("Check the PLC's tracking of parts.")
        case Reason.CHECK_BAR:
            return tr("The check bar failed"), tr(
                "Hold all output since the last good check, and call an engineer."
            )
        case Trouble.STOPPED:
            return tr("The station has stopped"), tr("Mend the cause, then press Start.")
        case Trouble.REPEATED_DEFECT:
            return tr("The same defect keeps coming"), tr(
                "Look for a damaged die or a blocked gun."
            )
        case Trouble.LOW_DISK:
            return tr("The disk is filling up"), tr("Call an engineer to free the disk.")
        case Trouble.SLOW_DEVICE:
            return tr("The fastest device is not in use"), tr("Tell an engineer.")
