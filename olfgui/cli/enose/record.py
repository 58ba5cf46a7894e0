"""`olfgui enose record`."""

import math
import signal
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from olfgui.model.enose.health import run_warnings
from olfgui.model.enose.plan import Entry, Plan
from olfgui.model.enose.recorder import Recorder
from olfgui.model.enose.run_log import recovered
from olfgui.model.enose.runs import LONGEST_PHASE, Method
from olfgui.model.enose.sources import Source
from olfgui.model.enose.sources.folder import Folder
from olfgui.model.enose.sources.playback import Simulator
from olfgui.model.enose.sources.stream import Stream
from olfgui.model.enose.storage import stored_runs, with_records
from olfgui.model.errors import InputError
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress
from olfgui.model.project import Project, ProjectFile

LONGEST_RECORDING = 366 * 86_400


def run(options: Namespace, progress: Progress) -> tuple[dict[str, Any], str]:
    if options.seconds > LONGEST_RECORDING:
        raise InputError(f"--seconds: the limit is a year, {LONGEST_RECORDING:,} seconds.")
    source, method, entries = _source(options)
    path, new = options.project, not options.project.exists()
    with ProjectFile.create(path, Project()) if new else ProjectFile.open(path) as file:
        if file.read_only:
            raise InputError(f"{path}: cannot be recorded into. {file.read_only_reason}")
        file.save(recovered(file))
        before = set(stored_runs(file.project))
        plan = Plan(file.project, method, options.operator, entries)
        recorder = Recorder(source, plan, file.logbook)
        notices = _follow(recorder, file, options.seconds, isinstance(source, Folder), progress)
        stored = stored_runs(file.project)
        if recorder.failure:
            if new and not stored:
                file.discard()
            raise recorder.failure
    runs, found = [each for each in stored if each not in before], run_warnings(stored)
    warnings = [*notices, *(f"{each.name}: {text}" for each in runs for text in found[each.id])]
    if not runs:
        warnings.append("No new reading came.")
    fields = {
        "runs": len(runs),
        "readings": sum(each.count for each in runs),
        "interrupted": sum(each.state == "interrupted" for each in runs),
        "garbled": recorder.update.garbled,
        "simulated": isinstance(source, Simulator),
        "warnings": warnings,
    }
    readings = counted(sum(each.count for each in runs), "reading")
    kind = "simulated run" if fields["simulated"] else "run"
    cut = f" ({fields['interrupted']} interrupted)" if fields["interrupted"] else ""
    said = f"Stored {readings} in {counted(len(runs), kind)}{cut} in {path}."
    return fields, "\n".join([said, *warnings])


def _source(options: Namespace) -> tuple[Source, Method, list[Entry]]:
    if options.source != "simulator" and Path(options.source).is_dir() and options.source:
        return Folder(Path(options.source)), Method(), []
    # A long recording is a row of runs with no pause between them, so that memory stays flat.
    parts = math.ceil(options.seconds / LONGEST_PHASE)
    seconds = options.seconds / parts
    method = Method(flush=0, zero=0, presampling=0, measurement=seconds, interval=min(1, seconds))
    entries = [Entry(options.sample, replicates=parts)]
    if options.source == "simulator":
        return Simulator(options.seed), method, entries
    settings = options.baud, options.columns, options.values, options.start, options.stop
    return Stream(options.source, *settings, cycles=parts), method, entries


def _follow(
    recorder: Recorder, file: ProjectFile, seconds: float, timed: bool, progress: Progress
) -> list[str]:
    """Save each run as it ends. Returns what was wrong with the source at the end."""
    begun = time.monotonic()
    with _on_signals(recorder.stop):
        try:
            while True:
                recorder.wait(0.05)
                running, project = recorder.running, file.project
                while recorder.ended:
                    project = with_records(project, recorder.ended.popleft().records)
                if project is not file.project:
                    _save(file, project)
                if not running:
                    return list(recorder.update.notices)
                done = (time.monotonic() - begun) / seconds
                if timed and done >= 1:
                    recorder.stop()
                progress(min(done, 1), next(iter(recorder.warnings), recorder.update.phase))
        finally:
            recorder.stop()
            recorder.wait(5)


def _save(file: ProjectFile, project: Project) -> None:
    try:
        file.save(project)
    except InputError as error:
        cause = str(error).partition(" Use Save as")[0]
        kept = "What reached the disk is kept beside the project, and opens with it."
        raise InputError(f"{cause} The recording has stopped. {kept}") from error


@contextmanager
def _on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl+C and SIGTERM end the recording. A second one ends the program."""

    def restore() -> None:
        for number, handler in earlier.items():
            signal.signal(number, handler)

    def handle(*_: object) -> None:
        restore()
        stop()

    earlier = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    for number in earlier:
        signal.signal(number, handle)
    try:
        yield
    finally:
        restore()
