"""The station's diary of starts, faults, alarms and failures, in files that rotate."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path

from app.errors import EXPECTED

FOLDER = "logs"
_FILE_BYTES, _OLD_FILES = 5_000_000, 5


class _Journal(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk has an alarm of its own."""


@contextmanager
def keeping_journal(data_dir: Path) -> Iterator[None]:
    """Only whoever owns the data folder may keep it, or two would rotate the same files."""
    (data_dir / FOLDER).mkdir(exist_ok=True)
    file, logger = data_dir / FOLDER / "alusight.log", logging.getLogger("app")
    formatter = logging.Formatter("%(asctime)sZ %(levelname)s %(message)s")
    formatter.converter = time.gmtime
    with closing(
        _Journal(file, "a", _FILE_BYTES, _OLD_FILES, "utf-8", True, "backslashreplace")
    ) as handler:
        handler.setFormatter(formatter)
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        try:
            yield
        except Exception as error:
            logger.error("Stopped: %s", error, exc_info=not isinstance(error, EXPECTED))
            raise
        else:
            logger.info("Stopped.")
        finally:
            logger.removeHandler(handler)
