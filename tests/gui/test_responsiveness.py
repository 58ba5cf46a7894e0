import threading

from olfgui.gui.framework import responsiveness


def test_a_worker_waits_for_the_windows_turn_to_end(monkeypatch):
    monkeypatch.setattr(responsiveness, "LONGEST_PAUSE", 60)
    order, arrived = [], threading.Event()

    def work():
        arrived.set()
        responsiveness.yield_to_window()
        order.append("worker")

    with responsiveness.workers_paused():
        (worker := threading.Thread(target=work)).start()
        arrived.wait()
        responsiveness.yield_to_window()  # The window never waits for itself.
        order.append("window")
    worker.join()
    assert order == ["window", "worker"]


def test_a_window_that_waits_for_its_worker_does_not_hold_it_for_good():
    with responsiveness.workers_paused():
        (
            worker := threading.Thread(
                target=lambda: [responsiveness.yield_to_window() for _ in range(9999)]
            )
        ).start()
        worker.join(60)
        assert not worker.is_alive()
