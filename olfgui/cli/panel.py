"""`olfgui panel`."""

from argparse import Namespace
from dataclasses import replace

from olfgui.cli.differences import study_output, with_study_options
from olfgui.cli.inputs import Output, load_data, naming
from olfgui.cli.text import aligned, problem_count_note
from olfgui.model.panel import caveats, check_panel, headline, scorecard, training_advice
from olfgui.model.progress import Progress
from olfgui.report.panel import anova_table
from olfgui.report.privacy import assessor_codes, assessor_labels
from olfgui.report.scorecard import scorecard_table
from olfgui.report.table import DEMO_MARK


def run(options: Namespace, progress: Progress) -> Output:
    dataset = load_data(options, progress)
    with naming(options):
        dataset = with_study_options(dataset, options)
        check = check_panel(dataset.ratings, progress)
        study_fields, study_text = study_output(dataset, options, progress)
    labels = assessor_labels(dataset, names=options.names)
    figures = {"f_product": check.f_product, "p_product": check.p_product}
    if check.cochran:
        figures |= {"cochran_q": check.cochran.q, "p_cochran": check.cochran.p}
    anova = {
        name: {key: values[column] for key, values in figures.items()}
        for column, name in enumerate(check.descriptors)
    }
    verdict, advice = headline(check, labels), list(training_advice(check, labels).values())
    notes = [DEMO_MARK] * dataset.source.demo + problem_count_note(dataset) + caveats(check, labels)
    table = anova_table(check)
    tests = [column for column in table.columns if not column.title.startswith(("SS", "df"))]
    tables = [replace(table, columns=tests), scorecard_table(check, labels)]
    text = "\n\n".join(["\n".join([verdict, *advice, *notes]), *map(aligned, tables), study_text])
    codes = assessor_codes(dataset)
    scores = {
        labels[each.assessor]: {
            "tier": each.tier,
            "reasons": each.reasons,
            "agreement": each.agreement,
            "discrimination": each.discrimination,
            "repeatability": each.repeatability,
            "pseudonym": codes[each.assessor],
        }
        for each in scorecard(check)
    }
    fields = {"anova": anova, "scorecard": scores} | study_fields
    return fields | {"verdict": verdict, "training": advice, "notes": notes}, text
