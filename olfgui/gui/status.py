"""The status bar: what is running, how far it is, and Cancel."""

from PySide6.QtCore import QTimer, Slot
from PySide6.QtWidgets import QProgressBar, QStatusBar

from olfgui.gui.framework.tasks import workers
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.text import plain_label

REFRESH_MS = 100


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.activity, self.saved = plain_label(wrap=False), plain_label(wrap=False)
        self.bar = QProgressBar()
        self.bar.setFixedWidth(160)
        self.cancel = button("Cancel", "Stop what is running (Esc)", workers().cancel_shown)
        self.cancel.setShortcut("Esc")
        self.addWidget(self.activity, 1)
        for widget in (self.bar, self.cancel, self.saved):
            self.addPermanentWidget(widget)
        # The window's contents must not jump as Cancel comes and goes.
        self.setFixedHeight(self.sizeHint().height())
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        workers().busy_changed.connect(self._watch)
        self._refresh()

    @Slot()
    def _watch(self) -> None:
        if workers().idle:
            self._refresh()  # At once, or Cancel would take an Esc that is meant for the tab.
        elif not self._timer.isActive():
            self._timer.start()

    @Slot()
    def _refresh(self) -> None:
        status = workers().status()
        fraction, activity = status or (0.0, "")
        self.activity.setText(activity and f"{activity}…")
        self.bar.setValue(round(100 * fraction))
        self.bar.setVisible(status is not None)
        self.cancel.setVisible(status is not None)
        if workers().idle:
            self._timer.stop()
