"""`olfgui enose export`."""

from argparse import Namespace
from typing import Any

from olfgui.model.enose.run_log import recovered
from olfgui.model.enose.storage import stored_runs
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress
from olfgui.model.project import ProjectFile
from olfgui.report.enose import write_readings


def run(options: Namespace, progress: Progress) -> tuple[dict[str, Any], str]:
    with ProjectFile.open(options.project) as file:
        project = recovered(file)
    runs = stored_runs(project)
    write_readings(options.out, project, runs, progress)
    readings = sum(each.count for each in runs)
    fields = {
        "runs": len(runs),
        "readings": readings,
        "interrupted": sum(each.state == "interrupted" for each in runs),
        "simulated": sum(each.simulated for each in runs),
    }
    said = f"Wrote {counted(readings, 'reading')} of {counted(len(runs), 'run')} to {options.out}."
    return fields, said
