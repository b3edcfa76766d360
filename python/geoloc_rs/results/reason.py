"""Why an answer was given."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    """One thing that moved an answer.

    Attributes:
        text: The name, the term, the dialect form, or the author's text. For the transformer, the
            region that it would choose alone.
        kind: "mention", "word", "characters", "dialect", "text", "profile" or "transformer".
        weight: The log odds that it gave the answer; negative if it spoke against it.

    Example:
        >>> [reason] = gl.locate("金沢駅に着いた").reasons
        >>> reason.text, reason.kind, reason.weight > 0
        ('金沢駅', 'mention', True)
    """

    text: str
    kind: str
    weight: float
