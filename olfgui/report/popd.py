"""A vocabulary in words and tables."""

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.phrases import counted, listed
from olfgui.model.popd import (
    ClusteringSelection,
    DescriptorSelection,
    ExpectedAccuracy,
    OptimizedSelection,
    PanelSelection,
    panel_method,
)
from olfgui.model.popd.chance import CHANCE_LIMIT
from olfgui.model.popd.clustering import RESTARTS, SPLITS
from olfgui.model.popd.explain import DescriptorExplanation
from olfgui.model.popd.iso import IsoComparison
from olfgui.report import popd_panel
from olfgui.report.document import Report
from olfgui.report.table import Column, Table

CENTER, UNPREDICTABLE, REDUNDANT = "center", "unpredictable", "redundant"
PRIMARY, PINNED_KEEP, PINNED_DROP = "primary", panel_method.MUST_KEEP, panel_method.MUST_DROP
TERMS_SHOWN = 5
USELESS_R = 0.3


def statuses(selection: DescriptorSelection) -> list[str]:
    """What becomes of each descriptor of the selection's table."""
    if isinstance(selection, PanelSelection):
        return [selection.reasons[name].status for name in selection.table.descriptors]
    kept, special = PRIMARY, {}
    if isinstance(selection, ClusteringSelection):
        kept, special = UNPREDICTABLE, dict.fromkeys(selection.center_names, CENTER)
    elif isinstance(selection, OptimizedSelection):
        special = dict.fromkeys(selection.settings.must_keep, PINNED_KEEP)
        special |= dict.fromkeys(selection.settings.must_drop, PINNED_DROP)
    return [
        special.get(name, REDUNDANT if dropped else kept)
        for name, dropped in zip(selection.table.descriptors, selection.dropped, strict=True)
    ]


def headline(selection: DescriptorSelection) -> str:
    total, r = len(selection.table.ballot), selection.r[selection.dropped]
    if isinstance(selection, PanelSelection):
        text = popd_panel.headline(selection)
    elif not len(r):
        text = f"Rate all {total} descriptors; none can be shown to follow from the others"
        text += f" at r ≥ {selection.threshold:g}."
    else:
        others = "the other one follows" if len(r) == 1 else f"the other {len(r)} follow"
        # Rounded down, so that the claim holds for every one of them.
        floor = selection.threshold if _by_threshold(selection) else np.floor(r.min() * 100) / 100
        rest = f"{others} at r ≥ {floor:g}" if floor >= USELESS_R else "not all the others follow"
        text = f"Rate {total - len(r)} of {total} descriptors; {rest}."
    return f"Provisional: {text}" if selection.provisional else text


def _by_threshold(selection: DescriptorSelection) -> bool:
    by_count = isinstance(selection, OptimizedSelection) and selection.settings.count is not None
    return not by_count and bool(selection.r[selection.dropped].min() >= selection.threshold)


def details(selection: DescriptorSelection, expected: ExpectedAccuracy | None = None) -> str:
    """How far to trust the headline."""
    if isinstance(selection, PanelSelection):
        return popd_panel.details(selection)
    if isinstance(selection, ClusteringSelection):
        centers, done = selection.centers, selection.splits_done
        splits = f"{done} of {SPLITS}" if selection.provisional else str(SPLITS)
        return (
            f"The paper's method, {selection.settings.combination}: "
            f"{counted(len(centers.columns), 'center')}, CC {centers.cc:.2f}, "
            f"ACC {centers.acc:.2f}. "
            f"r is the mean over {splits} splits of 3:1; predicting the mean gives 0."
        )
    assert isinstance(selection, OptimizedSelection)
    if selection.provisional:
        return "These are the search's own estimates, not yet tested on held-out samples."
    sentences = [f"Tested by {selection.validation}."]
    if expected:
        sentences.append(
            f"On new products, expect r = {expected.r:.2f} on average; predicting the mean gives 0."
        )
    return " ".join([*sentences, pin_cost(selection)]).strip()


def pin_cost(selection: OptimizedSelection) -> str:
    plain = selection.unpinned
    if plain is None:
        return ""
    if (plain.dropped == selection.dropped).all():
        return "The pins cost nothing."
    more = len(selection.primary) - len(plain.primary)
    ballot = f"{abs(more)} {'longer' if more > 0 else 'shorter'}" if more else "no longer"
    text = f"The pins make the ballot {ballot}"
    if plain.dropped.any() and selection.dropped.any():
        with_pins, without = (each.r[each.dropped].mean() for each in (selection, plain))
        if f"{without:.2f}" != f"{with_pins:.2f}":
            text += f", and take the mean r of the dropped from {without:.2f} to {with_pins:.2f}"
    return text + "."


def method_facts(selection: DescriptorSelection) -> dict[str, str]:
    facts = {"Threshold r": f"{selection.threshold:g}", "Seed": str(selection.seed)}
    if isinstance(selection, ClusteringSelection):
        method = f"The paper's, {selection.settings.combination}"
        facts |= {"K": str(selection.settings.k), "CT": f"{selection.settings.ct:g}"}
    else:
        if isinstance(selection, PanelSelection):
            method = "Panel method, from the assessors' own ratings"
            facts |= {"Threshold r": "", "Pooled with": "; ".join(selection.pooled)}
        else:
            assert isinstance(selection, OptimizedSelection)
            method = f"Optimized, tested by {selection.validation}"
        settings = selection.settings
        facts |= {
            "Number to drop": "" if settings.count is None else str(settings.count),
            "Must keep": "; ".join(sorted(settings.must_keep)),
            "Must drop": "; ".join(sorted(settings.must_drop)),
        }
    facts = {"Answer": headline(selection), "Method": method, **facts}
    facts["Notes"] = " ".join(selection.notes)
    return {name: fact for name, fact in facts.items() if fact}


def selection_table(
    selection: DescriptorSelection, expected: ExpectedAccuracy | None = None
) -> Table:
    if isinstance(selection, PanelSelection):
        facts = tuple(method_facts(selection).items())
        return Table("Vocabulary", popd_panel.columns(selection), facts)
    meaning = "How well it is predicted on held-out samples"
    columns = [
        Column("Descriptor", selection.table.descriptors),
        Column("Status", statuses(selection)),
        Column("r", selection.r, ".3f", about=meaning),
    ]
    if isinstance(selection, ClusteringSelection):
        about = f"How often it was nearest a cluster's center in {RESTARTS:,} restarts"
        columns.append(Column("Frequency", selection.centers.frequencies, "d", about=about))
    elif isinstance(selection, OptimizedSelection):
        interval = "The 95% interval of r, widened for having searched among many descriptors"
        dropped_in = expected.stability if expected else np.full(len(selection.r), np.nan)
        stability = np.where(selection.dropped, dropped_in, 1 - dropped_in)
        columns += [
            Column("From", selection.low, ".2f", about=interval),
            Column("To", selection.high, ".2f", about=interval),
            Column(
                "Stability",
                stability,
                ".0%",
                about="How often a search rerun on part of the products decides the same",
            ),
        ]
    return Table("Vocabulary", columns, tuple(method_facts(selection).items()))


def vocabulary_report(
    dataset: Dataset,
    selection: DescriptorSelection,
    expected: ExpectedAccuracy | None,
    warning: str = "",
) -> Report:
    paragraphs = [warning, details(selection, expected), *selection.notes]
    paragraphs.append(f"Still to rate: {'; '.join(selection.primary)}.")
    table = selection_table(selection, expected).of(dataset)
    return Report(f"Vocabulary of {dataset.name}", headline(selection), paragraphs, [table])


def reason(selection: DescriptorSelection, column: int) -> str:
    """Why a descriptor has its status, as far as that takes no further fitting."""
    name, status, r = selection.table.descriptors[column], statuses(selection)[column], selection.r
    if isinstance(selection, PanelSelection):
        return f"{name}: {status}. {selection.reasons[name].text}"
    if isinstance(selection, ClusteringSelection) and status == CENTER:
        times = selection.centers.frequencies[column]
        return (
            f"{name} is a center: nearest a cluster's middle {times:,} times in {RESTARTS:,} runs."
        )
    follows = f"follows at r = {r[column]:.2f}"
    if r[column] < USELESS_R:
        follows = "does not follow from the descriptors that are rated"
    if selection.dropped[column]:
        return (
            f"{name} is {'pinned to drop' if status == PINNED_DROP else 'redundant'}: it {follows}."
        )
    if status == PINNED_KEEP:
        return f"{name} is pinned to keep. It {follows}."
    if r[column] < USELESS_R:
        return f"{name} stays: it {follows}."
    if r[column] < selection.threshold:
        return f"{name} stays: it {follows}, which is below the threshold."
    if isinstance(selection, OptimizedSelection) and selection.chance[column] > CHANCE_LIMIT:
        return f"{name} stays: it {follows}, but with so few products that may be chance."
    return f"{name} stays although it {follows}: others are predicted from it."


def equation(explanation: DescriptorExplanation, most: int | None = TERMS_SHOWN) -> str:
    root = "√" if explanation.in_square_roots else ""
    shown = explanation.terms[:most]
    terms = "".join(
        f" {'−' if weight < 0 else '+'} {abs(weight):.3g} × {root}{name}" for name, weight in shown
    )
    rest = len(explanation.terms) - len(shown)
    tail = f" + {counted(rest, 'smaller term')}" if rest else ""
    return f"{root}{explanation.name} ≈ {explanation.intercept:.3g}{terms}{tail}"


def exchanges(explanation: DescriptorExplanation, dropped: bool) -> str:
    if not explanation.exchanges:
        return ""
    options = listed([f"{name} ({r:.2f})" for name, r in explanation.exchanges])
    if dropped:
        return f"Rate it in place of one of these, which then follows at this r: {options}."
    return f"Rate one of these in its place, and it follows at this r: {options}."


def iso_sentence(
    selection: DescriptorSelection, iso: IsoComparison, expected: ExpectedAccuracy | None
) -> str:
    text = "ISO 11035 ranks descriptors by the geometric mean of frequency and intensity."
    if count := int(selection.dropped.sum()):
        shared = (iso.dropped & selection.dropped).sum()
        text += f" Of its lowest {count}, this vocabulary drops {shared}."
        text += f" On new products, its choice would follow at r = {iso.r:.2f}"
        text += f", against {expected.r:.2f} for this one." if expected else "."
    return text


def iso_table(selection: DescriptorSelection, iso: IsoComparison) -> Table:
    columns = [
        Column("Descriptor", selection.table.descriptors),
        Column("Rank", np.argsort(-iso.geometric_mean, kind="stable").argsort() + 1, "d"),
        Column("M", iso.geometric_mean, ".1%", about="The geometric mean of the next two"),
        Column("Frequency", iso.frequency, ".1%"),
        Column("Intensity", iso.intensity, ".1%"),
        Column("ISO", np.where(iso.dropped, "drops", "keeps").tolist()),
        Column("Here", statuses(selection)),
    ]
    return Table("ISO 11035 ranking", columns, tuple(method_facts(selection).items()))
