"""`olfgui enose features`."""

from argparse import Namespace
from typing import Any

from olfgui.model.enose.health import fault_warnings, sensor_faults
from olfgui.model.enose.importing import read_runs
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress
from olfgui.report.enose_model_tables import features_table
from olfgui.report.spreadsheet import write_table


def run(options: Namespace, progress: Progress) -> tuple[dict[str, Any], str]:
    runs = read_runs(options.paths, progress)
    write_table(options.out, features_table(runs))
    named: dict[str, list[str]] = {}
    for each in runs:
        for warning in (*each.warnings, *fault_warnings(sensor_faults(each))):
            named.setdefault(warning, []).append(each.name)
    warnings = [f"{listed(names, 3)}: {warning}" for warning, names in named.items()]
    done = f"Wrote the features of {counted(len(runs), 'run')} to {options.out}."
    fields = {"runs": len(runs), "sensors": runs[0].sensors, "warnings": warnings}
    return fields, "\n".join([done, *warnings])
