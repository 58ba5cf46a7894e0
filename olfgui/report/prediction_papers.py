"""The papers' studies in words and tables."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.predict.papers.autoencoder import CODES, HIDDEN, AutoencoderStudy, sample_errors
from olfgui.model.predict.papers.nuclear_norm import PenaltyStudy
from olfgui.model.predict.papers.spaces import MOST_CLUSTERS, SpaceComparison
from olfgui.model.predict.validation import MethodComparison
from olfgui.report.document import Report
from olfgui.report.table import Column, Table


def penalty_report(study: PenaltyStudy) -> Report:
    curve, validation = study.curve, study.validation
    score, trivial = validation.scores
    rank = curve.ranks[curve.best]
    answer = (
        f"The error is least at λ = {curve.penalties[curve.best]:.2g}, with a mapping of rank "
        f"{rank}: held-out {score.measure} is {score.overall:.2f}, against {trivial.overall:.2f} "
        "for the mean profile."
    )
    details = (
        f"18 properties of {len(set(validation.examples.keys)):,} molecules, in five folds by "
        f"molecule. For the {score.measure}, λ is chosen anew inside each fold."
    )
    columns = [
        Column("λ", curve.penalties, ".3g"),
        Column("Held-out error", curve.errors, about="Root mean square, averaged over descriptors"),
        Column("Error of the mean profile", np.full(len(curve.errors), curve.mean_error)),
        Column("Rank", curve.ranks, "d"),
    ]
    tables = [Table("Error by penalty", columns), _methods(validation)]
    return _report("Nuclear-norm regression", answer, details, tables, validation.seed)


def spaces_report(study: SpaceComparison) -> Report:
    agreement, forests, count = study.agreement, study.forests, len(study.molecules.keys)
    classes, groups = study.perceptual.clusters, study.physicochemical.clusters
    verdict = ("barely", "partly", "closely")[np.digitize(agreement.adjusted, [0.1, 0.5])]
    answer = (
        f"The {classes.count} odor classes {verdict} follow the {groups.count} chemical clusters: "
        f"the Hubert index is {agreement.hubert:.2f}, and chance gives {agreement.chance:.2f}."
    )
    details = f"{count:,} molecules"
    details += f", drawn at random from {study.available:,}." if count < study.available else "."
    if classes.count == len(classes.bic) == MOST_CLUSTERS:
        details += f" BIC still rises at the limit of {MOST_CLUSTERS} classes."
    figures = {
        "Odor classes": classes.count,
        "Chemical clusters": groups.count,
        "Hubert index": agreement.hubert,
        "Hubert index by chance": agreement.chance,
        "Adjusted for chance (0 to 1)": agreement.adjusted,
        "Properties": len(study.property_names),
    }
    by_class = [
        Column("Odor class", np.arange(classes.count) + 1, "d"),
        Column("Typical words", ["; ".join(study.words(at)) for at in range(classes.count)]),
        Column("Molecules", np.bincount(classes.labels), "d"),
    ]
    selection = []
    if forests:
        details += (
            f" A random forest tells the odor class of a held-out molecule with a ROC area of "
            f"{forests.with_all.area:.2f} from all {len(study.property_names)} properties, and "
            f"{forests.with_selected.area:.2f} from about {forests.selected.sum():.0f} selected "
            "ones. Guessing gives 0.50, and the paper has 0.81."
        )
        figures |= {
            "Properties selected, mean of the folds": forests.selected.sum(),
            "ROC area, all properties": forests.with_all.area,
            "ROC area, selected properties": forests.with_selected.area,
        }
        by_class += [
            Column("ROC area, all properties", forests.with_all.areas, ".3f"),
            Column("ROC area, selected", forests.with_selected.areas, ".3f"),
        ]
        names = Column("Property", study.property_names)
        shares = Column("Share of folds that selected it", forests.selected, ".0%")
        order = np.argsort(-forests.selected.round(6), kind="stable")
        selection = [Table("Properties", [names, shares]).part(order)]
    summary = [Column("Figure", list(figures)), Column("Value", list(figures.values()), ".3g")]
    tables = [Table("Summary", summary), Table("Odor classes", by_class), _bic(study)]
    tables += [*selection, _members(study)]
    return _report("Odor classes and chemical clusters", answer, details, tables, study.seed)


def autoencoder_report(study: AutoencoderStudy) -> Report:
    spectral, sensory, validation = study.spectral.best, study.sensory.best, study.validation
    sizes = (
        f"The best autoencoders have {spectral.hidden} and {spectral.code} units for spectra, and "
        f"{sensory.hidden} and {sensory.code} for profiles."
    )
    tables = [_reconstruction(study)]
    if validation is None:
        return _report("Autoencoders", sizes, "", tables, study.seed)
    network, pls, trivial = (score.pooled_r for score in validation.scores)
    answer = (
        f"The nine-layer model predicts held-out profiles at R = {network:.2f}, against "
        f"{pls:.2f} for PLS and {trivial:.2f} for the mean profile."
    )
    details = (
        f"{len(set(validation.examples.keys)):,} molecules, in six folds by molecule. {sizes} As "
        "in the paper, these sizes are chosen on all samples, which can flatter the model a little."
    )
    errors = [
        Column(f"Mean error: {score.method.title}", sample_errors(score), ".3g")
        for score in validation.scores
    ]
    by_sample = Table("Errors per sample", [Column("Sample", validation.examples.names), *errors])
    by_sample = by_sample.part(np.argsort(-errors[0].array(), kind="stable"))
    tables = [_methods(validation), *tables, by_sample]
    return _report("Autoencoders", answer, details, tables, study.seed)


def _report(title: str, answer: str, details: str, tables: Sequence[Table], seed: int) -> Report:
    facts = (("Seed", str(seed)),)
    return Report(title, answer, [details], [Table(t.title, t.columns, facts) for t in tables])


def _methods(validation: MethodComparison) -> Table:
    scores = validation.scores
    columns = [
        Column("Method", [score.method.title for score in scores]),
        Column(scores[0].measure, [score.overall for score in scores], ".3f"),
        Column("Pooled R", [score.pooled_r for score in scores], ".3f"),
    ]
    return Table("Held-out scores", columns)


def _bic(study: SpaceComparison) -> Table:
    curves = {"Odor": study.perceptual.clusters.bic, "Chemical": study.physicochemical.clusters.bic}
    rows = max(map(len, curves.values()))
    columns = [
        Column(f"{space} space", np.pad(bic, (0, rows - len(bic)), constant_values=np.nan), ".1f")
        for space, bic in curves.items()
    ]
    return Table("BIC", [Column("Clusters", np.arange(rows) + 1, "d"), *columns])


def _members(study: SpaceComparison) -> Table:
    columns = [
        Column("Molecule", study.molecules.names),
        Column("SMILES", study.molecules.inputs),
        Column("Odor class", study.perceptual.clusters.labels + 1, "d"),
        Column("Chemical cluster", study.physicochemical.clusters.labels + 1, "d"),
    ]
    return Table("Molecules", columns)


def _reconstruction(study: AutoencoderStudy) -> Table:
    both = study.spectral, study.sensory
    own = np.stack([each.autoencoder for each in both], axis=1)
    pca = np.broadcast_to(np.stack([each.pca for each in both], axis=1)[:, :, None], own.shape)
    data, hidden, code = np.indices(own.shape[1:]).reshape(3, -1)
    columns = [
        Column("Data", [("Spectra", "Profiles")[at] for at in data]),
        Column("Hidden units (K)", np.take(HIDDEN, hidden), "d"),
        Column("Code units or components (D)", np.take(CODES, code), "d"),
    ]
    for name, errors in (("Autoencoder", own), ("PCA", pca)):
        columns.append(Column(f"{name} error", errors.mean(axis=0).ravel(), ".4f"))
        columns.append(Column(f"{name}, SD of folds", errors.std(axis=0, ddof=1).ravel(), ".4f"))
    return Table("Reconstruction errors", columns)
