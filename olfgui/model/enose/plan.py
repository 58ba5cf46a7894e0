"""The queue of samples. How far it has got is read off the runs, so it survives a crash or undo."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from uuid import uuid4

from olfgui.model.enose.runs import Kind, Method, Run, RunInfo
from olfgui.model.enose.storage import Records, new_records, stored_runs
from olfgui.model.project import Project, Record

QUEUE = "enose queue", "samples"


@dataclass(frozen=True)
class Entry:
    sample: str
    kind: Kind = "sample"
    replicates: int = 1
    notes: str = ""
    id: str = field(default_factory=lambda: uuid4().hex)


def stored_queue(project: Project) -> list[Entry]:
    return [Entry(**row) for row in project.records.get(QUEUE, Record()).fields.get("entries", ())]


def with_queue(project: Project, entries: Iterable[Entry]) -> Project:
    return project.with_record(*QUEUE, Record({"entries": [asdict(entry) for entry in entries]}))


def new_name(project: Project, entries: Iterable[Entry]) -> str:
    """One that no run has, or two samples would pass for replicates."""
    taken = {entry.sample for entry in entries} | {run.sample for run in stored_runs(project)}
    names = (f"Sample {number + 1}" for number in range(len(taken) + 1))
    return next(name for name in names if name not in taken)


def with_new_sample(project: Project) -> Project:
    entries = stored_queue(project)
    return with_queue(project, [*entries, Entry(new_name(project, entries))])


def done_counts(runs: Iterable[RunInfo]) -> Counter[str]:
    """Finished runs, by the id of their entry."""
    return Counter(run.queued_as for run in runs if run.state == "finished")


def waiting(entries: Iterable[Entry], runs: Iterable[RunInfo]) -> list[Entry]:
    """An entry for each run that is still to be made."""
    done = done_counts(runs)
    return [entry for entry in entries for _ in range(entry.replicates - done[entry.id])]


class Plan:
    """What a recording's thread knows of the project. Its owner keeps `project` up to date."""

    def __init__(
        self,
        project: Project,
        method: Method,
        operator: str = "",
        entries: Sequence[Entry] | None = None,
    ) -> None:
        """Without `entries` it follows the project's queue, which may change meanwhile."""
        self.project, self.method, self.operator = project, method, operator
        self._entries = entries
        self._made: Records = {}

    @property
    def latest(self) -> Project:
        """With the runs that are still on their way to the project."""
        project = self.project
        self._made = {key: made for key, made in self._made.items() if key not in project.records}
        return replace(project, records={**self._made, **project.records})

    @property
    def entries(self) -> Sequence[Entry]:
        return stored_queue(self.project) if self._entries is None else self._entries

    def next(self, *, simulated: bool = False) -> RunInfo | None:
        """The run to make now. It counts as interrupted until its source says otherwise."""
        runs = stored_runs(self.latest)
        if not (left := waiting(self.entries, runs)):
            return None
        entry = left[0]
        earlier = (run for run in runs if (run.sample, run.simulated) == (entry.sample, simulated))
        replicate = 1 + max((run.replicate for run in earlier), default=0)
        return RunInfo(
            name=f"{entry.sample} #{replicate}",
            sample=entry.sample,
            replicate=replicate,
            kind=entry.kind,
            method=self.method,
            operator=self.operator,
            notes=entry.notes,
            queued_as=entry.id,
            state="interrupted",
            simulated=simulated,
        )

    def add(self, run: Run) -> Records:
        records = new_records(self.latest, [run])
        self._made |= records
        return records
