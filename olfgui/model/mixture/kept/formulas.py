"""The project's formulas, each with its versions and the goal that it was designed for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import count

from olfgui.model.mixture import Formula, Goal, Versions, goal_from_fields, goal_to_fields
from olfgui.model.mixture.kept.settings import Settings
from olfgui.model.mixture.kept.store import records_of
from olfgui.model.project import Project, Record

KIND = "mixture formula"


@dataclass(frozen=True)
class Kept:
    versions: Versions
    goal: Goal | None = None
    proposal: int = 0
    """Which of the goal's proposals it began as: there is one for each malodor."""

    @property
    def formula(self) -> Formula:
        return self.versions.current

    def edited(self, formula: Formula) -> Kept:
        return replace(self, versions=replace(self.versions, current=formula))

    def with_each(self, change: Callable[[Formula], Formula]) -> Kept:
        """With the formula and all its versions changed."""
        saved = tuple(map(change, self.versions.saved))
        return replace(self, versions=Versions(change(self.formula), saved))

    def as_proposed(self, goal: Goal, proposal: int = 0) -> Kept:
        """It is saved as a version, so that changes by hand can be compared with it."""
        return Kept(self.versions.with_version("As proposed"), goal, proposal)

    def followed_by(self, formula: Formula, why: str) -> Kept:
        """What it replaces becomes a version, unless it is one already."""
        versions = self.versions
        if all(saved.lines != self.formula.lines for saved in versions.saved):
            versions = versions.with_version(why)
        return replace(self, versions=versions).edited(replace(formula, name=self.formula.name))


def stored_formulas(project: Project) -> dict[str, Kept]:
    return {key: _decoded(record) for key, record in records_of(project, KIND).items()}


def with_formula(project: Project, key: str, kept: Kept) -> Project:
    goal = kept.goal and goal_to_fields(kept.goal)
    fields = {**kept.versions.to_fields(), "goal": goal, "proposal": kept.proposal}
    return project.with_record(KIND, key, Record(fields))


def with_new_formulas(project: Project, new: Iterable[Kept]) -> Project:
    """Each gets a name of its own, and the first is opened."""
    formulas = stored_formulas(project)
    taken = {kept.formula.name for kept in formulas.values()}
    first = max(map(int, formulas), default=0) + 1
    for number, kept in enumerate(new, first):
        name = free_name(kept.formula.name, taken)
        taken.add(name)
        project = with_formula(project, str(number), kept.with_each(partial(replace, name=name)))
    return replace(Settings.of(project), formula=str(first)).stored_in(project)


def free_name(name: str, taken: set[str]) -> str:
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)


@lru_cache(maxsize=4096)
def _decoded(record: Record) -> Kept:
    fields = record.fields
    goal = fields["goal"] and goal_from_fields(fields["goal"])
    return Kept(Versions.from_fields(fields), goal, fields["proposal"])
