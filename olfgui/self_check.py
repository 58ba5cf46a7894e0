"""`olfgui --self-check`: does this installation have all its parts? It needs no screen."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE_SECONDS = 600


def self_check() -> int:
    checks: dict[str, Callable[[], bool]] = {
        "compiled kernels": _kernels,
        "convex solver": _solver,
        "RDKit": _molecules,
        "serial addresses": _serial_addresses,
        "the demo in every tab, its reports and the manual": _window,
    }
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # The user's own settings and projects stay out of it.
        os.environ.update(OLFGUI_HOME=home, OLFGUI_DATA="")
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        for name, check in checks.items():
            works = check()
            print(f"{'ok' if works else 'FAILED'}: {name}", flush=True)
            if not works:
                return 1
    return 0


def _kernels() -> bool:
    from olfgui.model import popd
    from olfgui.model.data.demo import demo_panel

    table = popd.usable_part(demo_panel().profiles)
    selection = popd.OptimizedStudy(table).select(popd.OptimizedSettings(count=3))
    return len(selection.redundant) == 3


def _solver() -> bool:
    import cvxpy

    amounts = cvxpy.Variable(2, nonneg=True)
    nearest = cvxpy.Problem(cvxpy.Minimize(cvxpy.norm(amounts - [1, -2])))
    return bool(abs(nearest.solve(cvxpy.CLARABEL) - 2) < 1e-6)


def _molecules() -> bool:
    from olfgui.model.data.molecules import skeleton_key

    return skeleton_key("COc1cc(C=O)ccc1O") == "MWOOGOJBHIARFG"


def _serial_addresses() -> bool:
    import serial
    from serial.tools import list_ports

    list_ports.comports()
    serial.serial_for_url("socket://localhost:1", do_not_open=True)
    with serial.serial_for_url("loop://", timeout=1) as port:
        port.write(b"1 2 3\n")
        return bool(port.readline() == b"1 2 3\n")


def _window() -> bool:
    from olfgui.gui.app import new_application
    from olfgui.gui.framework.tasks import workers
    from olfgui.gui.manual import Manual
    from olfgui.gui.reporting import write_report
    from olfgui.gui.window import MainWindow

    application, window = new_application(), MainWindow()
    failures: list[str] = []
    window.notifier.catch_everything()
    window.notifier.failed.connect(failures.append)
    window.show()
    window.open_demo()
    deadline = time.monotonic() + PATIENCE_SECONDS
    for place in range(window.tabs.count()):
        window.tabs.setCurrentIndex(place)
        application.processEvents()
        while not (workers().idle and window.tabs.current.settled) and time.monotonic() < deadline:
            time.sleep(0.01)
            application.processEvents()
        if content := window.tabs.current.report():
            path = Path(os.environ["OLFGUI_HOME"], "report.pdf")
            write_report(path, content[0], [plot.drawing() for plot in content[1]])
        if not window.tabs.current.headline.text() or not workers().idle:
            failures.append(f"{window.tabs.title} gave no answer.")
    Manual(window).turn_to(window.tabs.current.manual_page)
    if application.windowIcon().pixmap(32).isNull():
        failures.append("The icon cannot be drawn.")
    window.close()
    print(*failures, sep="\n", end="\n" if failures else "", file=sys.stderr)
    return not failures
