"""`olfgui complete`."""

from argparse import Namespace
from dataclasses import replace
from itertools import compress
from pathlib import Path

from olfgui.cli.inputs import Output, load_data
from olfgui.model.data.edits import Edits
from olfgui.model.popd import complete, load_vocabulary
from olfgui.model.popd.completion import is_table_of_means
from olfgui.model.progress import Progress
from olfgui.model.project import SUFFIX
from olfgui.report.popd_ballot import completion_headline, completion_table
from olfgui.report.spreadsheet import write_table


def run(options: Namespace, progress: Progress) -> Output:
    vocabulary = load_vocabulary(options.vocabulary)
    dataset = load_data(options, progress)
    if Path(options.data).suffix.lower() != SUFFIX and is_table_of_means(dataset.as_read):
        dataset = replace(dataset, edits=Edits())  # A row for each input row, repeated or not.
    completion = complete(vocabulary, dataset, progress)
    for_scripts = options.out.suffix.lower() != ".xlsx"
    write_table(
        options.out, completion_table(completion, plain_names=for_scripts).of(dataset), progress
    )
    remarks = zip(completion.samples, completion.remarks, strict=True)
    notes = [str(p) for p in dataset.problems if p.kind in ("bad cell", "outlier")]
    notes += completion.notes
    notes += [f"{sample}: {remark}" for sample, remark in remarks if remark]
    fields = {
        "samples": len(completion.samples),
        "predicted": list(compress(completion.descriptors, completion.predicted)),
        "unlike": list(compress(completion.samples, completion.unlike)),
        "notes": notes,
    }
    return fields, "\n".join([completion_headline(completion), *notes])
