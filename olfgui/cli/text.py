"""Output for people."""

from olfgui.model.data.dataset import Dataset
from olfgui.model.phrases import counted
from olfgui.report.table import Table


def aligned(table: Table) -> str:
    columns = []
    for column in table.columns:
        texts = [column.heading, *map(column.text, range(table.row_count))]
        width = max(map(len, texts))
        pad = str.ljust if column.is_text else str.rjust
        columns.append([pad(text, width) for text in texts])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def problem_count_note(dataset: Dataset) -> list[str]:
    """What the reader has to say, in short."""
    notes = [str(problem) for problem in dataset.problems if problem.kind == "note"]
    if count := len(dataset.problems) - len(notes):
        notes.append(f"The file has {counted(count, 'problem')}; olfgui inspect lists them.")
    return notes
