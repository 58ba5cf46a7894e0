"""From a palette to a bench: what each material is, how it smells, and what it holds."""

from functools import cache

from olfgui.model.data.molecules import name_index
from olfgui.model.mixture.bench import Bench, Origin
from olfgui.model.mixture.contents import Inventory
from olfgui.model.mixture.identity import Identity, identify
from olfgui.model.mixture.limits import NO_LIMITS, UseLimits
from olfgui.model.mixture.materials import Palette
from olfgui.model.mixture.nose import Nose, each_alone
from olfgui.model.mixture.profiles import OdorModel
from olfgui.model.progress import Progress, part_of, silent


def work_out(
    palette: Palette, model: OdorModel, limits: UseLimits = NO_LIMITS, progress: Progress = silent
) -> Bench:
    """What was looked up or predicted before is not worked out again."""
    progress(0, "Looking up the materials")
    index, identities, structures = cache(name_index), [], []
    for row, material in enumerate(palette.materials):
        progress(0.2 * row / len(palette.materials), "Looking up the materials")
        identity = identify(material.name, material.cas, material.smiles, index)
        if material.parts:  # A natural's CAS number may lead to its main constituent.
            identity = Identity(identity.name, identity.cas)
        identities.append(identity)
        parts = (identify(p.name, p.cas, p.smiles, index) for p in material.parts if not p.stocked)
        structures += [each.smiles for each in (identity, *parts) if not each.solvent]
    model.learn_structures(structures, part_of(progress, 0.2, 0.7))
    nose = Nose(palette, identities, model, index)
    scents = []
    for row in range(len(identities)):
        progress(0.7 + 0.3 * row / len(identities), "Working out the strengths")
        scents.append(nose.bottle(row))
    notes = nose.notes([scent.loads for scent in scents])
    problems = (
        (identity.problem or f"{model.name} has no profile for it. Give it odor words.")
        if scent.profile is Origin.UNKNOWN
        else ""
        for scent, identity in zip(scents, identities, strict=True)
    )
    return Bench(
        palette,
        model,
        limits,
        *each_alone(notes),
        tuple(scent.profile for scent in scents),
        tuple(scent.strength for scent in scents),
        tuple(identity.smiles for identity in identities),
        tuple(identity.key for identity in identities),
        tuple(problems),
        notes,
        *Inventory(palette, identities, index).worked_out(limits),
    )
