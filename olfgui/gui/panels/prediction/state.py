"""What the tab hands to its pages: the molecule in question, the models and the list."""

import operator
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import Molecule, MoleculeLookup
from olfgui.model.data.spectra import Spectrum
from olfgui.model.mixture.library.odor_words import library_dataset
from olfgui.model.mixture.stereo_forms import with_stereo_forms
from olfgui.model.phrases import counted
from olfgui.model.predict import Prediction, PredictionModel
from olfgui.model.predict.lists import PredictionList, predict_list, spliced
from olfgui.model.predict.storage import LIBRARY, LIST, ONLY, SETTINGS
from olfgui.model.predict.training_plan import (
    RecordedResult,
    TrainingPlan,
    TrainingPlans,
    plan_training,
)
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.project import Project
from olfgui.report.headline import Headline
from olfgui.report.prediction import list_answer
from olfgui.report.prediction_tables import list_table
from olfgui.report.table import Table

NO_LIBRARY = Headline(
    "To predict from a spectrum, the model needs spectra to learn from.",
    "Choose Add training spectra, and give a file with spectra of the rated molecules.",
)
NO_MODEL = "There is no model to predict with."


@dataclass(frozen=True)
class Subject:
    """What is being asked about. With a spectrum, it is that which is predicted from."""

    molecule: Molecule
    spectrum: Spectrum | None = None

    @property
    def spectral(self) -> bool:
        return self.spectrum is not None

    @property
    def input(self) -> Spectrum | str:
        return self.spectrum or self.molecule.smiles


def subject_of(molecules: PredictionList, at: int) -> Subject | None:
    """None for a bad row."""
    row, given = molecules.rows[at], molecules.input(at)
    spectrum = None if isinstance(given, str) else given
    return Subject(Molecule(row.name, row.smiles), spectrum) if given else None


@dataclass(frozen=True, eq=False)
class ListResults:
    molecules: PredictionList
    model: PredictionModel
    dataset: Dataset
    """What the model learned from."""
    prediction: Prediction
    table: Table
    headline: Headline


class SharedQueries:
    """The work that several pages need. It goes on when the user turns to another page."""

    def __init__(self, panel: QObject, workspace: Workspace) -> None:
        store = partial(store_result, workspace)
        self.plans = Query[TrainingPlans](panel, "Looking up the molecules", persistent=True)
        self.of_structures, self.of_spectra = (
            Query[RecordedResult[PredictionModel]](
                panel, "Learning how molecules smell", store, persistent=True
            )
            for _ in range(2)
        )
        self.stored_list = Query[PredictionList](panel, "", persistent=True)
        self.list_results = Query[ListResults](panel, "Predicting the list", persistent=True)


@dataclass(eq=False)
class PredictionState:
    """Made for each refresh. What is not ready yet is started, and raises `NoAnswer`."""

    project: Project
    subject: Subject | MoleculeLookup
    queries: SharedQueries
    shows_spectra: bool = False
    """Whether the page last asked for the model of spectra. The tab names that model's data."""

    def plans(self) -> TrainingPlans:
        project = self.project
        data = tuple(project.datasets.items()), LIBRARY.record(project, ONLY)
        return self.queries.plans.require(
            (data, project.current, SETTINGS.load(project)),
            partial(plan_training, project, fallback=library_dataset),
            subject=project.current or "",
            failure=NO_MODEL,
        )

    def plan(self, spectral: bool) -> TrainingPlan:
        plans, self.shows_spectra = self.plans(), spectral
        if spectral and not plans.library.spectra:
            raise NoAnswer(NO_LIBRARY)
        return plans.of_spectra if spectral else plans.of_structures

    def model(self, spectral: bool) -> PredictionModel:
        plan = self.plan(spectral)
        query = self.queries.of_spectra if spectral else self.queries.of_structures
        question = plan.key, plan.dataset.name, plan.provenance
        if trained := query.ask(question, partial(plan.model, self.project)):
            return trained.value
        if query.error:
            raise NoAnswer(Headline(NO_MODEL, warnings=[query.error]))
        details = "This takes up to a minute, once: the model is then kept in the project."
        raise NoAnswer(Headline(f"Learning from {plan.dataset.name}…", details))

    def molecule_list(self) -> PredictionList | None:
        """None if the project has no list."""
        if (record := LIST.record(self.project, ONLY)) is None:
            return None
        return self.queries.stored_list.require(record, lambda _: LIST.decode(record), subject=ONLY)

    def list_results(self, molecules: PredictionList) -> ListResults:
        query, spectral = self.queries.list_results, molecules.spectra is not None
        size = f"{molecules.source} has {counted(len(molecules.rows), 'row')}."
        try:
            model, dataset = self.model(spectral), self.plan(spectral).dataset
        except NoAnswer as why:
            query.forget()
            raise NoAnswer(why.headline, why.hint or size) from None
        return query.require(
            (molecules, model),
            partial(_predict, molecules, model, dataset, query.previous),
            subject=(molecules.source, model),
            working=NoAnswer(f"Predicting {molecules.source}…", size),
        )


def store_result(workspace: Workspace, result: RecordedResult[Any]) -> None:
    if result.added_to(workspace.project) is not workspace.project:
        workspace.keep_result(result.added_to)


def _predict(
    molecules: PredictionList,
    model: PredictionModel,
    dataset: Dataset,
    before: ListResults | None,
    progress: Progress,
) -> ListResults:
    if before and before.model is model and _shares_rows(before.molecules, molecules):
        rows = [at for at, row in enumerate(molecules.rows) if row is not before.molecules.rows[at]]
        changed = _predict_rows(model, molecules.take(rows), silent)
        prediction = spliced(before.prediction, rows, changed)
    else:
        prediction = _predict_rows(model, molecules, part_of(progress, 0, 0.95))
    table = list_table(molecules, prediction, model, dataset.source.demo).of(dataset)
    headline = list_answer(molecules, prediction, model)
    return ListResults(molecules, model, dataset, prediction, table, headline)


def _predict_rows(
    model: PredictionModel, molecules: PredictionList, progress: Progress
) -> Prediction:
    found = predict_list(model, molecules, progress)
    if molecules.spectra is not None:
        return found
    return with_stereo_forms(found, [row.smiles for row in molecules.rows], model)


def _shares_rows(old: PredictionList, new: PredictionList) -> bool:
    """Whether it is the same list, but for the rows whose molecule the user has chosen."""
    same = map(operator.is_, old.rows, new.rows, strict=True)
    return len(old.rows) == len(new.rows) and any(same)
