"""Filled ballots, decoded by the plan's key."""

import csv
import hashlib
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from olfgui.model.data.corrections import with_scale
from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.problems import Problem
from olfgui.model.data.reading import (
    Choices,
    Document,
    Table,
    build_dataset,
    naming,
    read_table,
    table_of,
)
from olfgui.model.errors import InputError
from olfgui.model.panel.plan import BALLOT_HEADINGS, Serving, StudyPlan
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.text import fold_text, is_number, spelling_key


@dataclass(frozen=True)
class _FilledRow:
    serving: Serving
    answers: dict[str, str]
    """The cells that hold anything, by heading."""
    place: str


def read_key(path: Path) -> StudyPlan:
    """The plan in a key file, which knows nothing of the descriptors and the scale."""
    table = read_table(path)
    with naming(path.name):
        assessor, replicate, position, product, code = (
            table.columns[table.find(name)]
            for name in ("assessor", "replicate", "position", "product", "code")
        )
        for column in (replicate, position):
            if (bad := np.isnan(column.numbers)).any():
                raise InputError(f"{table.place(int(bad.argmax()))}: a number is missing.")
        if len(set(zip(code.labels.names(), product.labels.names(), strict=True))) > len(
            code.labels.levels
        ):
            raise InputError("one code stands for several products.")
    servings = (
        Serving(
            assessor.text(row),
            int(replicate.numbers[row]),
            int(position.numbers[row]),
            product.text(row),
            code.text(row),
        )
        for row in range(len(table))
    )
    return StudyPlan(path.stem, tuple(servings))


def decode_ballots(plan: StudyPlan, paths: Sequence[Path], progress: Progress = silent) -> Dataset:
    """The ratings in the filled ballots, with the products' names in place of their codes.

    Rows that are not filled in are passed over, so everyone may return the whole workbook.
    Raises InputError for a code that is not the plan's, or a serving with two different answers.
    """
    rows: dict[tuple[str, str], _FilledRow] = {}
    headings: dict[str, str] = {spelling_key(name): name for name in plan.descriptors}
    digest = hashlib.sha256()
    for done, path in enumerate(paths):
        progress(0.6 * done / len(paths), f"Reading {path.name}")
        document = Document.open(path)
        digest.update(document.source(Choices())().sha256.encode())
        with naming(path.name):
            for table in _ballot_tables(document):
                for row in _filled_rows(plan, table, headings, path.name):
                    key = row.serving.assessor, row.serving.code
                    rows[key] = _merged(rows[key], row) if key in rows else row
    if not rows:
        raise InputError("Nothing is filled in on these ballots.")

    # Results list the products as the rows do, and a serving order is random.
    products = plan.products or sorted({each.product for each in plan.servings})
    filled = sorted(rows.values(), key=lambda row: products.index(row.serving.product))
    asked = [name for name in headings.values() if any(name in row.answers for row in filled)]
    dataset = _dataset(plan, filled, asked, part_of(progress, 0.6, 1))
    problems = [
        replace(each, place="" if each.row is None else filled[each.row].place)
        for each in dataset.problems
    ]
    if (missing := len(plan.servings) - len(filled)) > 0:
        cause = f"No ratings came back for {missing} of the {len(plan.servings)} servings."
        problems.append(Problem("note", cause))
    source = Source(counted(len(paths), "ballot file"), digest.hexdigest())
    return replace(dataset, name=plan.name, source=source, problems=tuple(problems))


def _ballot_tables(document: Document) -> list[Table]:
    """Each sheet that has the ballot's headings."""
    tables = []
    for sheet in document.sheets or (None,):
        try:
            grid = document.grid(Choices(sheet=sheet))
        except InputError:
            if len(document.sheets) < 2:
                raise
            continue  # An empty sheet.
        for number, row in enumerate(grid.head, 1):
            if {"assessor", "code"} <= set(map(fold_text, row)):
                tables.append(table_of(grid, Choices(header_row=number)))
                break
    if not tables:
        raise InputError('it is no ballot: it lacks the columns "Assessor" and "Code".')
    return tables


def _filled_rows(
    plan: StudyPlan, table: Table, headings: dict[str, str], file: str
) -> Iterator[_FilledRow]:
    """Adds the table's own headings to `headings`."""
    by_code = {each.code: each for each in plan.servings}
    planned = {(spelling_key(each.assessor), each.code): each for each in plan.servings}
    assessors, codes = (table.columns[table.find(n)].labels.names() for n in ("Assessor", "Code"))
    fixed = set(map(spelling_key, BALLOT_HEADINGS))
    columns = {}
    for at, (name, column) in enumerate(zip(table.names, table.columns, strict=True)):
        if spelling_key(name) not in fixed and not column.empty.all():
            if table.is_unnamed(at):
                raise InputError(f"{table.place(column=at)} is filled in, but has no heading.")
            columns[headings.setdefault(spelling_key(name), name)] = column
    for row, (assessor, code) in enumerate(zip(assessors, codes, strict=True)):
        answers = {
            name: column.text(row) if np.isnan(number := column.numbers[row]) else f"{number:.15g}"
            for name, column in columns.items()
            if not column.empty[row]
        }
        if not answers or fold_text(code) == "code":
            continue
        if not (assessor and code):
            raise InputError(
                f"{table.place(row)} is filled in, but lacks the assessor or the code."
            )
        if code not in by_code:
            raise InputError(
                f'{table.place(row)}: the code "{code}" is not in the plan "{plan.name}". '
                "Correct the code, or choose the plan that this ballot belongs to."
            )
        # A name that the plan lacks is a stand-in, or a name written over a number.
        serving = planned.get((spelling_key(assessor), code))
        serving = serving or replace(by_code[code], assessor=assessor, position=0)
        yield _FilledRow(serving, answers, f"{file}, {table.place(row)}")


def _merged(first: _FilledRow, second: _FilledRow) -> _FilledRow:
    for name, answer in second.answers.items():
        if first.answers.get(name, answer) != answer:
            raise InputError(
                f"{second.serving.assessor} has rated {name} of code {second.serving.code} twice: "
                f"{first.answers[name]} in {first.place}, and {answer} in {second.place}."
            )
    return replace(first, answers=first.answers | second.answers)


def _dataset(
    plan: StudyPlan, rows: list[_FilledRow], asked: list[str], progress: Progress
) -> Dataset:
    """Through the one table reader, which knows liking, comments and bad cells."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t")
    writer.writerow(["Assessor", "Replicate", "Position", "Product", *asked])
    for row in rows:
        each = row.serving
        design = [each.assessor, each.replicate, each.position or "", each.product]
        writer.writerow([*design, *(row.answers.get(name, "") for name in asked)])
    choices = Choices(
        separator="tab",
        decimal=".",
        header_row=1,
        shape="wide",
        sample=("Product",),
        assessor=("Assessor",),
        replicate="Replicate",
    )
    document = Document.pasted(text.getvalue(), "The ballots")
    dataset = build_dataset(document, choices, progress)
    # What the plan asks is a descriptor, even if its name or its ratings look like something else.
    if lost := tuple(
        name
        for name in plan.descriptors
        if name in asked and name not in dataset.as_read.descriptors
    ):
        lost = tuple(name for name in lost if _is_rated(name, rows))
        dataset = build_dataset(document, replace(choices, descriptor=lost))
    return with_scale(dataset, plan.scale) if plan.scale else dataset


def _is_rated(name: str, rows: list[_FilledRow]) -> bool:
    answers = [row.answers[name] for row in rows if name in row.answers]
    return 2 * sum(map(is_number, answers)) > len(answers)
