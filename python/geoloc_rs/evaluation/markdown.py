"""The tables that the papers' protocols print."""


def markdown_table(rows: list[list[str]]) -> str:
    """A header and rows, aligned so that they also read well on a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
