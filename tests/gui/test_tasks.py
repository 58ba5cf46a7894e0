import threading

from PySide6.QtCore import QObject

from olfgui.gui.framework.tasks import Task, workers


def finish(qtbot):
    qtbot.waitUntil(lambda: workers().idle)


def test_results_arrive_in_order_on_the_windows_thread(qtbot):
    owner, seen = QObject(), []
    task = Task(owner, "Counting", lambda result: seen.append((result, threading.get_ident())))
    task.start(lambda _: (number for number in range(3)))
    finish(qtbot)
    assert seen == [(number, threading.get_ident()) for number in range(3)]


def test_the_newest_request_wins_even_over_work_that_cannot_stop(qtbot):
    owner, seen, ran, gate = QObject(), [], [], threading.Event()
    task = Task(owner, "Waiting", seen.append)
    task.start(lambda _: gate.wait() and "stale")
    for number in range(5):
        task.start(lambda _, number=number: ran.append(number) or number)
    gate.set()
    finish(qtbot)
    assert seen == ran == [4]


def test_a_result_already_on_its_way_is_dropped_by_a_cancel(qtbot):
    owner, seen = QObject(), []
    task = Task(owner, "Answering", seen.append)
    task.start(lambda _: "late")
    task.wait()
    finish(qtbot)
    assert seen == []


def test_cancel_in_the_status_bar_stops_shown_work_only(app):
    seen, gate = [], threading.Event()

    def endless(progress):
        while not gate.wait(0.005):
            progress(0.25, "Going round")

    Task(app.window, "Starting", seen.append).start(endless)
    Task(app.window, "", seen.append).start(lambda _: gate.wait() and "saved")
    status = app.window.status
    app.until(lambda: status.activity.text() == "Going round…")
    assert status.bar.value() == 25
    app.click(status.cancel)
    app.until(lambda: not status.cancel.isVisible())
    gate.set()
    app.settle()
    assert seen == ["saved"]
