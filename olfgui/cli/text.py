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
    count = sum(problem.kind != "note" for problem in dataset.problems)
    return (
        [f"The file has {counted(count, 'problem')}; olfgui inspect lists them."] if count else []
    )
