"""Which row of the queue a WinMuster file belongs to, by the file's own name and time.

The order of arrival never decides: one repeat or stray file would shift every later name.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import PurePath
from typing import Any

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.runs import Run, RunInfo
from olfgui.model.enose.storage import QueueEntry, pending_entries, stored_runs, with_details
from olfgui.model.project import Project
from olfgui.model.text import name_key

CLOCK_TOLERANCE = timedelta(hours=2)
"""Covers a run's own length, and an instrument's PC that missed the change to summer time."""
SAME_SERIES = timedelta(days=1)


def matched_to_queue(
    run: Run, project: Project, entries: Sequence[QueueEntry], absent_at: datetime
) -> Run:
    """A new file's run under the name of its queue entry, or with the `doubt` that holds it back.

    `absent_at` is when the folder was last seen without the file. If nothing is waiting in the
    queue, the run keeps its file's name.
    """
    runs = [each for each in stored_runs(project) if not each.simulated]
    pending = pending_entries(project, entries)
    named = _entries_named(run, entries)
    present = Counter(each.queued_as for each in runs if each.state == "finished")
    # The place of a deleted run is open to a file of that name, and to no other.
    with_room = [each for each in named if each in pending] or [
        each for each in named if present[each.id] < each.replicates
    ]
    if entries and any((each.origin, each.name) == (run.origin, run.name) for each in runs):
        doubt = "It was saved over an earlier run: a repeat, or the next sample?"
    elif not (pending or with_room):
        return replace(run, kind=named[0].kind) if named else run
    elif not run.started:
        doubt = "It has no date, so it may be an old file."
    elif not _is_recent(run.started, runs, absent_at):
        doubt = f"It was measured on {run.started:%Y-%m-%d at %H:%M}, so it may be an old file."
    elif not named:
        doubt = "Its name is not in the queue."
    elif len({name_key(each.sample) for each in named}) > 1:
        doubt = "Its name fits several samples in the queue."
    elif not with_room:
        doubt = f"{named[0].sample} has all its runs already: a repeat, or the next sample?"
    else:
        return replace(run, **_details(run, with_room[0], runs))
    return replace(run, doubt=doubt)


def held_runs(project: Project) -> list[RunSummary]:
    """Those that wait for the user to say which sample they are, in the order of measuring."""
    return [run for run in stored_runs(project) if run.doubt]


def with_assignment(project: Project, run: RunInfo, entry: QueueEntry | None) -> Project:
    """With the run as a replicate of `entry` or, if None, under its file's name."""
    own = QueueEntry(run.sample, run.kind, id="")
    return with_details(project, {run.id: _details(run, entry or own, stored_runs(project))})


def _details(run: RunInfo, entry: QueueEntry, runs: Sequence[RunInfo]) -> dict[str, Any]:
    earlier = [
        each.replicate
        for each in runs
        if (each.sample, each.simulated) == (entry.sample, run.simulated)
        and each.id != run.id
        and not each.doubt
    ]
    return {
        "sample": entry.sample,
        "replicate": 1 + max(earlier, default=0),
        "kind": entry.kind,
        "notes": f"{entry.notes}\n{run.notes}".strip(),
        "queued_as": entry.id,
        "doubt": "",
    }


def _entries_named(run: RunInfo, entries: Sequence[QueueEntry]) -> list[QueueEntry]:
    """The whole name counts before the name without its repeat number, and exact before loose."""
    for name in (PurePath(run.name).stem, run.sample) if run.name.lower().endswith(".nos") else ():
        for key in (name_key, _loose_key):
            if found := [each for each in entries if key(each.sample) == key(name)]:
                return found
    return []


def _loose_key(name: str) -> str:
    """Lot C is Lot_C and LotC, but lot 1-2 is not lot 12, nor 1.5% 15%, nor A+ A-."""
    key, kept = name_key(name), []
    for place, letter in enumerate(key):
        before, after = key[place - 1 : place], key[place + 1 : place + 2]
        if letter not in ' _-/\\:*?"<>|' or not (before and after):
            kept.append(letter)
        elif before.isdigit() and after.isdigit():
            kept.append(" ")
    return "".join(kept)


def _is_recent(started: datetime, runs: Sequence[RunSummary], absent_at: datetime) -> bool:
    """By this computer's clock or, as that of the instrument can be wrong, by the last run's."""
    last = max((run.started for run in runs if run.queued_as and run.started), default=None)
    follows_last = last is not None and last <= started <= last + SAME_SERIES
    return follows_last or started >= absent_at - CLOCK_TOLERANCE
