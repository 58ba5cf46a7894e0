"""A layout: the part that each column of a table plays."""

from dataclasses import dataclass, field

from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading.choices import Role, Shape


@dataclass
class Layout:
    """Columns count in the table. One that is in no list is left out."""

    shape: Shape = "wide"
    sample: list[int] = field(default_factory=list)
    assessor: list[int] = field(default_factory=list)
    replicate: list[int] = field(default_factory=list)
    descriptor: list[int] = field(default_factory=list)
    value: list[int] = field(default_factory=list)
    smiles: list[int] = field(default_factory=list)
    inchikey: list[int] = field(default_factory=list)
    other: list[int] = field(default_factory=list)
    """Left out by the user."""
    stated: set[int] = field(default_factory=set)
    """The columns whose role is not a guess."""

    in_headers: tuple[Factor, Factor] | None = None
    """The sample or assessor, and the descriptor, that each descriptor column stands for."""

    def columns(self, role: Role) -> list[int]:
        return getattr(self, role)

    def role(self, column: int) -> Role:
        return next((role for role in _ROLES if column in self.columns(role)), "other")

    def taken(self) -> set[int]:
        return {column for role in _ROLES for column in self.columns(role)}

    def key_columns(self) -> list[int]:
        """The columns that together should tell the rows apart."""
        named = self.descriptor if self.shape == "long" else []
        return self.sample + self.assessor + self.replicate + named


_ROLES: tuple[Role, ...] = (
    "sample", "assessor", "replicate", "descriptor", "value", "smiles", "inchikey", "other",
)  # fmt: skip
