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


class Notifier(QObject):
    failed = Signal(str)

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self._handler: logging.Handler = logging.NullHandler()
        self._where = ""
        # A home folder that cannot be written to must not keep the program from starting.
        with suppress(OSError):
            self._handler = RotatingFileHandler(log_path(), "a", LOG_BYTES, 2, "utf-8")
            self._where = f" The details are in {log_path()}."
        self._handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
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
            self.failed.emit(f"Something went wrong: {cause}.{self._where}")

    def close(self) -> None:
        workers().failed.disconnect(self.report)
        logging.getLogger().removeHandler(self._handler)
        self._handler.close()
