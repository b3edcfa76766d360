"""The maps of `predict --map`."""

from collections.abc import Sequence
from dataclasses import dataclass

from geoloc_rs.evaluation.maps import check_map, write_map, write_municipal_map
from geoloc_rs.model.model import Model
from geoloc_rs.places.within import Within
from geoloc_rs.regions import prefectures
from geoloc_rs.results.tally import Tally


@dataclass(frozen=True)
class Maps:
    """Maps that are checked before the rows are answered, and written after."""

    paths: Sequence[str]
    model: Model
    per_head: bool
    by_author: bool
    within: Within | None

    def __post_init__(self) -> None:
        for path in self.paths:
            check_map(path, regions=self.model.linker.regions, per_head=self.per_head)
        if self.per_head and self._prefecture is not None:
            raise ValueError("a map of one prefecture shows counts only, so leave out --per-head")

    def write(self, tally: Tally) -> None:
        """Draw the counts."""
        # Where most answers are unsure, their counts would favour the likeliest regions.
        expected = self.by_author or self.model.is_trained
        credits = self.model.linker.gazetteer.credits
        for path in self.paths:
            if self._prefecture is not None:
                write_municipal_map(
                    path,
                    tally.municipalities,
                    prefecture=self._prefecture,
                    unlocated=tally.unlocated,
                    abroad=tally.abroad,
                    credits=credits,
                )
            else:
                write_map(
                    path,
                    tally.expected_counts if expected else tally.counts,
                    regions=self.model.linker.regions,
                    unlocated=tally.no_evidence if expected else tally.unlocated,
                    abroad=tally.abroad,
                    per_head=self.per_head,
                    expected=expected,
                    authors=self.by_author,
                    credits=credits,
                )

    @property
    def _prefecture(self) -> str | None:
        """The prefecture to draw by municipality, if the rows are those of only one."""
        answers_prefectures = self.model.linker.regions.names == prefectures().names
        return self.within.prefecture if self.within and answers_prefectures else None
