"""The choice among linkers."""

from collections.abc import Mapping
from typing import Any

from geoloc_rs.places.linker import Knowledge, Linker, linker_for
from geoloc_rs.places.paper.ginza import GinzaLinker
from geoloc_rs.places.paper.linker import FINDERS, PaperLinker
from geoloc_rs.support.checks import check_choice

RULES = ("context", "paper")

AnyLinker = Linker | GinzaLinker | PaperLinker


def select_linker(
    gazetteer: Knowledge = None, *, rules: str = "context", finder: str = "matcher"
) -> AnyLinker:
    """A linker for `EntityTransformer`, or for its `mentions` alone.

    Args:
        gazetteer: As for `Linker`.
        rules: "context" weighs a text's names together; "paper" takes the most linked candidate.
        finder: "matcher" looks for the gazetteer's names; "ginza" needs that extra.

    Returns:
        An object with `mentions(texts)` and `to_state()`.

    Example:
        >>> select_linker(rules="paper").mentions(["札幌駅に着いた"])[0][0].regions
        {'北海道': 1.0}
    """
    check_choice("rules", rules, RULES)
    check_choice("finder", finder, FINDERS)
    if rules == "paper":
        return PaperLinker(gazetteer, finder)
    linker = linker_for(gazetteer)
    return GinzaLinker(linker) if finder == "ginza" else linker


def restore_linker(state: Mapping[str, Any]) -> AnyLinker:
    """The inverse of `to_state`, for any linker that `select_linker` gives.

    Example:
        >>> restore_linker(select_linker().to_state()).mentions(["札幌駅へ"])[0][0].entity
        '札幌駅'
    """
    if state.get("rules") == "paper":
        return PaperLinker.from_state(state)
    return (GinzaLinker if state.get("finder") == "ginza" else Linker).from_state(state)
