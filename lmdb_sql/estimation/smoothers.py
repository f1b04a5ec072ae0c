"""The list of smoothers. The formulas of each are in its file in `schema/smoothers/`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Smoother:
    name: str
    backs_off: bool = True
    """If not, every answer comes from the counts of the whole context."""
    interpolates: bool = True
    """Whether storing a word after a context never puts it below the words that are not stored."""
    adjusts_counts: bool = False
    """Whether lower orders are weighed by continuation counts."""
    covers_unseen: bool = True
    has_fixed_weight: bool = False

    @property
    def file(self) -> str:
        return f"smoothers/{self.name.replace('-', '_')}.sql"

    @property
    def follows_arpa(self) -> bool:
        return self.backs_off and not self.has_fixed_weight

    @property
    def sums_to_one(self) -> bool:
        return not self.has_fixed_weight


SMOOTHERS = {
    smoother.name: smoother
    for smoother in [
        Smoother("kneser-ney", adjusts_counts=True),
        Smoother("witten-bell"),
        Smoother("absolute"),
        Smoother("katz", interpolates=False),
        Smoother("stupid-backoff", interpolates=False, has_fixed_weight=True),
        Smoother("add-k", backs_off=False),
        Smoother("mle", backs_off=False, covers_unseen=False),
    ]
}

# Models that were not estimated from counts have only their back-off numbers.
IMPORTED, MIXED, PRUNED = (
    Smoother(name, interpolates=False) for name in ("imported", "mixed", "pruned")
)
KINDS = SMOOTHERS | {kind.name: kind for kind in (IMPORTED, MIXED, PRUNED)}
