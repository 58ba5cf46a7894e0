import threading

from olfgui.model import turns


def test_a_worker_waits_for_the_windows_turn_to_end(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_TURN", 60)
    order, arrived = [], threading.Event()

    def work():
        arrived.set()
        turns.give_way()
        order.append("worker")

    with turns.windows_turn():
        (worker := threading.Thread(target=work)).start()
        arrived.wait()
        turns.give_way()  # The window never waits for itself.
        order.append("window")
    worker.join()
    assert order == ["window", "worker"]


def test_a_window_that_waits_for_its_worker_does_not_hold_it_for_good():
    with turns.windows_turn():
        (worker := threading.Thread(target=lambda: [turns.give_way() for _ in range(9999)])).start()
        worker.join(60)
        assert not worker.is_alive()
