"""Every failure, from any thread, becomes a message in the window and a line in the log."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QObject, Signal, Slot

from olfgui.gui.framework.tasks import report_uncaught, workers
from olfgui.model.errors import InputError
from olfgui.model.folders import user_folder

LOG_BYTES = 1_000_000
log = logging.getLogger("olfgui")


def log_path() -> Path:
    return user_folder("log") / "olfgui.log"


class _LogFile(RotatingFileHandler):
    """A log that cannot be written, as on a full disk, is no failure of its own."""

    has_last_record = False

    def __init__(self) -> None:
        super().__init__(
            log_path(),
            maxBytes=LOG_BYTES,
            backupCount=2,
            encoding="utf-8",
            delay=True,
            errors="backslashreplace",
        )
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        with suppress(OSError):
            log_path().touch()

    def emit(self, record: logging.LogRecord) -> None:
        self.has_last_record = True
        super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        self.has_last_record = False

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class Notifier(QObject):
    failed = Signal(str)

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self._handler = _LogFile()
        logging.getLogger().addHandler(self._handler)
        workers().failed.connect(self.report)

    def catch_everything(self) -> None:
        report_uncaught(self.report)
        logging.captureWarnings(True)

    @Slot(Exception)
    def report(self, error: BaseException) -> None:
        """Any thread may call this."""
        if isinstance(error, InputError):
            log.warning("%s", error)
            self.failed.emit(str(error))
        else:
            log.error("%r", error, exc_info=error)
            cause = "there is not enough memory" if isinstance(error, MemoryError) else repr(error)
            where = f" The details are in {log_path()}." if self._handler.has_last_record else ""
            self.failed.emit(f"Something went wrong: {cause}.{where}")

    def close(self) -> None:
        workers().failed.disconnect(self.report)
        logging.getLogger().removeHandler(self._handler)
        self._handler.close()
