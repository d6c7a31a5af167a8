"""An evaluation as Markdown."""

from collections.abc import Iterator, Sequence

from privkit_gait.evaluation.study import Evaluation


def markdown(evaluation: Evaluation) -> Iterator[str]:
    subjects, judges = evaluation.gallery_subjects, evaluation.judges
    yield (
        f"{evaluation.published.total} probes against a gallery of {subjects} subjects; chance is "
        f"{1 / subjects:.1%}. Cells give the count, the share, and a 95% interval by subject."
    )
    yield f"Published: {evaluation.published}. Withheld outputs are judged like the others."
    yield ""
    yield _row(["", *judges])
    yield _row(["---"] * (1 + len(judges)))
    for heading in next(iter(judges.values())):
        yield _row([heading, *(str(rates[heading]) for rates in judges.values())])
    yield ""
    yield _row(["Measure", "Value"])
    yield _row(["---"] * 2)
    for heading, value in evaluation.looks.items():
        yield _row([f"{heading}, mean", f"{value:.3f}"])
    for heading, value in evaluation.changes.items():
        text = f"{value:.2f} degrees" if heading == "trunk lean" else f"{value:.1%}"
        yield _row([f"Change in {heading}, median", text])


def _row(cells: Sequence[str]) -> str:
    """A judge's name is a file's, which must not break the table or reach the terminal raw."""
    plain = ("".join(c if c.isprintable() and c != "|" else "?" for c in cell) for cell in cells)
    return f"| {' | '.join(plain)} |"
