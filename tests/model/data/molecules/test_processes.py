import subprocess

import pytest

from olfgui.model.data.molecules import inchikey, parse_smiles, processes
from olfgui.model.errors import InputError

SMILES = [f"{'C' * (number % 40)}CO{'C' * (number // 40)}" for number in range(120)]


@pytest.fixture
def workers(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1]
    )
    return started


def test_workers_give_what_this_process_gives_and_then_end(workers, monkeypatch):
    texts = [*SMILES, "no such", *SMILES[:3]]
    monkeypatch.setattr(inchikey, "_fewest", 100)
    monkeypatch.setattr(inchikey, "_values", type(inchikey._values)())
    assert inchikey.many(texts) == list(map(inchikey.__wrapped__, texts))
    assert workers and all(worker.poll() == 0 for worker in workers)


def test_a_worker_s_error_reaches_the_caller(workers):
    with pytest.raises(InputError, match="never closed"):
        list(processes.map_in_processes(parse_smiles, ["CCO", "C1CC"], fewest=1))
    assert workers[0].poll() == 0
