"""The list of smoothers. The formulas of each are in its file in `schema/smoothers/`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Smoother:
    name: str
    backs_off: bool = True
    has_discounts: bool = False
    adjusts_counts: bool = False
    """Whether lower orders are weighed by continuation counts."""

    @property
    def file(self) -> str:
        return f"smoothers/{self.name.replace('-', '_')}.sql"


SMOOTHERS = {
    smoother.name: smoother
    for smoother in [
        Smoother("kneser-ney", has_discounts=True, adjusts_counts=True),
        Smoother("mle", backs_off=False),
    ]
}
