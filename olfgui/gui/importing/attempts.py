"""Reading a document with one set of choices. All of this runs on the worker.

The reader is imported inside the functions, because it brings in pandas, which is slow to load.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from olfgui.gui.importing.parts import parts_of
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.problems import Problem
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of
from olfgui.report.datasets import design_sentence

if TYPE_CHECKING:
    from pathlib import Path

    from olfgui.model.data.reading import Choices, Document, Preview

RECALLED = "It was read with the choices that you made for a file with the same header."


@dataclass(frozen=True)
class Attempt:
    document: Document
    choices: Choices
    guessed: bool
    """Whether the choices state nothing."""
    recalled: bool
    preview: Preview
    parts: dict[int, str]
    """What each column is read as, by its place in the preview's rows."""
    dataset: Dataset | None = None
    """None while it is being made, or if the preview has a question or an error."""
    sentence: str = ""

    @property
    def is_stuck(self) -> bool:
        return bool(self.preview.question or self.preview.error)


def file_document(path: Path) -> Document:
    from olfgui.model.data.reading import Document

    return Document.open(path)


def pasted_document(text: str) -> Document:
    from olfgui.model.data.reading import Document

    if not text.strip():
        raise InputError("There is no table to paste. Copy its cells, with the header, first.")
    return Document.pasted(text)


def first_attempts(
    load: Callable[[], Document], with_preview: bool, progress: Progress
) -> Iterator[Attempt | Dataset]:
    """A bare dataset if no preview is wanted or needed. Raises what no choice could settle."""
    from olfgui.model.data.reading import Choices, build_dataset, recall_choices

    document = load()
    choices = recall_choices(document)
    recalled = choices != Choices()
    if not with_preview:
        with suppress(InputError):  # The preview finds the same, and shows it.
            dataset = build_dataset(document, choices, progress)
            notes = (Problem("note", RECALLED),) if recalled else ()
            yield replace(dataset, problems=dataset.problems + notes)
            return
    for attempt in attempts(document, choices, progress):
        if not (attempt.preview.rows or recalled or _may_be_read_otherwise(document)):
            raise InputError(attempt.preview.error)
        yield replace(attempt, recalled=recalled)


def attempts(document: Document, choices: Choices, progress: Progress) -> Iterator[Attempt]:
    """The preview as soon as it is there, then the same with its dataset."""
    from olfgui.model.data.reading import Choices, build_dataset, preview

    shown = preview(document, choices, part_of(progress, 0, 0.8))
    attempt = Attempt(
        document, choices, choices == Choices(), False, shown, parts_of(shown, choices)
    )
    yield attempt
    if attempt.is_stuck:
        return
    try:
        dataset = build_dataset(document, choices, part_of(progress, 0.8, 1), shown.found)
    except InputError as error:
        yield replace(attempt, preview=replace(shown, error=str(error)))
    else:
        yield replace(attempt, dataset=dataset, sentence=design_sentence(dataset))


def remember(attempt: Attempt, _progress: Progress) -> None:
    from olfgui.model.data.reading import recall_choices, remember_choices

    if attempt.choices != recall_choices(attempt.document):
        remember_choices(attempt.document, attempt.choices)


def _may_be_read_otherwise(document: Document) -> bool:
    """Whether another sheet or encoding could give cells, where the guessed one gave none."""
    from olfgui.model.data.reading import Choices

    if document.sheets:
        return len(document.sheets) > 1
    try:
        document.grid(Choices(encoding="latin-1"))  # Any bytes are text in this one.
    except InputError:
        return False
    return True
