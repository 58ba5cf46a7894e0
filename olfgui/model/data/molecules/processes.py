"""Working on many molecules in other processes.

RDKit holds the GIL while it parses a SMILES, makes an InChI or computes a descriptor, so threads
would only take turns. The workers are `olfgui --worker`, since `multiprocessing` would run the
user's script again in each of them.
"""

import os
import pickle
import subprocess
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import update_wrapper
from itertools import batched
from queue import Empty, SimpleQueue

from olfgui.model.progress import Progress, silent
from olfgui.model.stats.parallel import in_parallel

CHUNK = 50
"""Items sent to a worker at a time. Cancelling waits for the chunks that are under way."""


class MoleculeCache[Value]:
    """A function of one SMILES that remembers its results. Made by `molecule_cache`."""

    __name__: str

    def __init__(self, function: Callable[[str], Value], size: int, fewest: int) -> None:
        update_wrapper(self, function)
        self._function, self._size, self._fewest = function, size, fewest
        self._values = OrderedDict[str, Value]()

    def __call__(self, smiles: str) -> Value:
        try:
            return self._values[smiles]
        except KeyError:
            return self._remember(smiles, self._function(smiles))

    def each(self, smiles: Sequence[str]) -> Iterator[Value]:
        """The results in order, while worker processes compute the next ones."""
        missing = dict.fromkeys(text for text in smiles if text not in self._values)
        computed = map_in_processes(self._compute, list(missing), self._fewest)
        for text in smiles:
            if text in missing:
                del missing[text]
                yield self._remember(text, next(computed))
            else:
                yield self(text)

    def many(
        self,
        smiles: Sequence[str],
        progress: Progress = silent,
        activity: str = "Reading the structures",
    ) -> list[Value]:
        """The result for each SMILES."""
        values: list[Value] = []
        for value in self.each(smiles):
            if len(values) % 20 == 0:
                progress(len(values) / len(smiles), activity)
            values.append(value)
        return values

    def _compute(self, smiles: str) -> Value:
        return self._function(smiles)

    def _remember(self, smiles: str, value: Value) -> Value:
        self._values[smiles] = value
        if len(self._values) > self._size:
            self._values.popitem(last=False)
        return value

    def __reduce__(self) -> str:
        """A worker imports the function by its name."""
        return self.__name__


def molecule_cache[Value](
    size: int, fewest_for_processes: int
) -> Callable[[Callable[[str], Value]], MoleculeCache[Value]]:
    """Decorate a module's function of one SMILES, so that it keeps its last `size` results.

    Its `each` and `many` take a list. Workers need half a second to start, so make
    `fewest_for_processes` about a second's work.
    """
    return lambda function: MoleculeCache(function, size, fewest_for_processes)


def map_in_processes[Item, Value](
    function: Callable[[Item], Value], items: Sequence[Item], fewest: int
) -> Iterator[Value]:
    """Like `map`, but in worker processes if there are at least `fewest` items."""
    if len(items) < fewest:
        yield from map(function, items)
        return
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def compute(chunk: Sequence[Item]) -> list[Value]:
        try:
            worker = idle.get_nowait()
        except Empty:
            worker = workers.enter_context(_start_worker())
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(pickle.dumps((function, chunk)))
            worker.stdin.flush()
            values: list[Value] | Exception = pickle.load(worker.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise RuntimeError("A process that works on the molecules has stopped.") from error
        idle.put(worker)
        if isinstance(values, Exception):
            raise values
        return values

    with ExitStack() as workers:
        for values in in_parallel(compute, batched(items, CHUNK, strict=False)):
            yield from values


def serve() -> int:
    """A worker's whole life: answer each chunk, until the other end of the pipe closes."""
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, chunk = pickle.load(sys.stdin.buffer)
            answer: object
            try:
                answer = [function(item) for item in chunk]
            except Exception as error:
                answer = error
            sys.stdout.buffer.write(pickle.dumps(answer))
            sys.stdout.buffer.flush()
    return 0


def _start_worker() -> subprocess.Popen[bytes]:
    program = [] if getattr(sys, "frozen", False) else ["-P", "-m", "olfgui"]
    return subprocess.Popen(
        [sys.executable, *program, "--worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        process_group=0,  # Ctrl+C is for the program, which then ends its workers.
    )
