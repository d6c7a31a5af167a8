"""An evaluation's plots. None shows a silhouette or names a subject."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.manifold import TSNE

from privkit import Progress
from privkit_gait.evaluation.results import Attacks, Evaluation, short_names
from privkit_gait.evaluation.scoring.gallery import Gallery
from privkit_gait.evaluation.scoring.study import SOURCE_FIRST
from privkit_gait.evaluation.walks.pairs import Output, pairs_of
from privkit_gait.recognition.embedding import embed
from privkit_gait.silhouettes.alignment import Floats

NAMES = ("attackers", "embedding", "privacy", "ranks")
_SUBJECTS_SHOWN = 8
_MOST_POINTS = 1500


def plots(
    found: Evaluation, gallery: Gallery, outputs: Sequence[Output], progress: Progress
) -> Iterator[tuple[str, Figure]]:
    if found.attacks:
        yield "attackers", _attackers(found.attacks)
    if found.strengths:
        yield "privacy", _privacy(found.strengths, found.gallery_subjects or found.sequences)
    if found.ranks:
        yield "ranks", _ranks(found.ranks)
    yield "embedding", _embedding(gallery, outputs, progress)


def _embedding(gallery: Gallery, outputs: Sequence[Output], progress: Progress) -> Figure:
    """The paper's Figure 2, under the first judge, with one probe for each of a few subjects."""
    name, judge = next(iter(gallery.judges.items()))
    shown = [*{each.probe.source.subject: each for each in outputs}.values()][:_SUBJECTS_SHOWN]
    pairs = pairs_of(shown, progress, "Plotting")
    moves = [embed(judge, walk > 0.5) for each in pairs for walk in (each.before, each.after)]
    sources = [each.probe.source.subject for each in shown]
    targets = [each.probe.target.subject for each in shown if each.probe.target]
    # The subjects that are shown come first, so that they are never the ones left out.
    rows = np.argsort(~np.isin(gallery.subjects, sources + targets), kind="stable")[:_MOST_POINTS]
    vectors, subjects = np.vstack([gallery.embeddings(name)[rows], moves]), gallery.subjects[rows]
    tsne = TSNE(perplexity=min(30, len(vectors) / 3), metric="cosine", random_state=0)
    enrolled, ends = np.split(tsne.fit_transform(vectors), [len(rows)])

    figure, axes = _canvas(
        f"Where walks move (t-SNE), under {short_names(gallery.judges)[name]}", 6
    )
    _dots(axes, enrolled, 3, color="0.85", label="Gallery; a colour for each source")
    if (of_targets := np.isin(subjects, targets)).any():
        _dots(axes, enrolled[of_targets], 4, color="black", marker="x", label="Targets")
    for number, (start, end) in enumerate(ends.reshape(-1, 2, 2)):
        colour = f"C{number + (number >= 7)}"  # C7 is grey, like the strangers.
        _dots(axes, enrolled[subjects == sources[number]], 3.5, color=colour)
        axes.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": colour})
        for place, marker, label in ((start, "^", "Source"), (end, "*", "Protected")):
            own = None if number else label
            _dots(axes, place[None], 11, color=colour, marker=marker, mec="black", label=own)
    axes.set(xticks=[], yticks=[])
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure


def _privacy(strengths: Mapping[str, Evaluation], candidates: int) -> Figure:
    figure, axes = _canvas("Privacy against fidelity, for an attacker who adapts nothing", 5)
    ious = [each.looks["IoU"] for each in strengths.values()]
    judges = next(iter(strengths.values())).judges
    names = short_names(judges)
    for number, (judge, rates) in enumerate(judges.items()):
        heading = SOURCE_FIRST if SOURCE_FIRST in rates else "Rank-1 after"
        own = [each.judges[judge][heading] for each in strengths.values()]
        colour = f"C{number}"
        axes.plot(ious, [r.share for r in own], "o-", color=colour, label=_literal(names[judge]))
        axes.fill_between(
            ious, [r.low for r in own], [r.high for r in own], color=colour, alpha=0.1
        )
        if (control := f"{heading} a random warp") in rates:
            shares = [each.judges[judge][control].share for each in strengths.values()]
            axes.plot(ious, shares, "--", color=colour)
    if control in rates:
        axes.plot([], [], "--", color="black", label="A random warp of equal IoU")
    axes.axhline(1 / candidates, color="0.4", linestyle=":", label="Chance")
    axes.set_xticks(ious, [f"{iou:.3f}\n{name}" for iou, name in zip(ious, strengths, strict=True)])
    axes.set(xlabel="IoU with the source", ylabel="Rank-1, with its 95% interval", ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return figure


def _attackers(attacks: Attacks) -> Figure:
    kinds = dict.fromkeys(each.attacker for each in attacks.results)
    tried = [[each for each in attacks.results if each.attacker == kind] for kind in kinds]
    best = [max(each, key=lambda attack: attack.after.share) for each in tried]
    # Another recognizer may be the best on unprotected walks.
    before = [max(attack.before.share for attack in each) for each in tried]
    figure, axes = _canvas("Each attacker with their best recognizer", 4.5)
    places = np.arange(len(best))
    spans = [[abs(a.after.share - end) for end in (a.after.low, a.after.high)] for a in best]
    axes.barh(places - 0.2, before, 0.4, color="0.8", label="Unprotected")
    after = [a.after.share for a in best]
    axes.barh(places + 0.2, after, 0.4, xerr=np.transpose(spans), label="Protected")
    axes.axvline(1 / attacks.subjects, color="0.4", linestyle=":", label="Chance")
    axes.set_yticks(places, list(kinds))
    axes.set(xlabel="Rank-1, with its 95% interval", xlim=(0, 1), ylim=(len(best) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def _ranks(by_judge: Mapping[str, Mapping[str, Sequence[int]]]) -> Figure:
    """The paper's Figure 4, under the first judge."""
    name, ranks = next(iter(by_judge.items()))
    figure, axes = _canvas(f"Rank shifts, under {short_names(by_judge)[name]}", 5)
    axes.boxplot(
        [*ranks.values()], tick_labels=[each.replace(" rank ", " rank\n") for each in ranks]
    )
    axes.set_ylabel("Rank among all sequences; 1 is the best match")
    axes.invert_yaxis()
    return figure


def _dots(axes: Axes, points: Floats, size: float, marker: str = "o", **style: Any) -> None:
    axes.plot(points[:, 0], points[:, 1], marker, markersize=size, **style)


def _canvas(title: str, height: float) -> tuple[Figure, Axes]:
    figure = Figure((8, height), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.set_title(_literal(title))
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _literal(text: str) -> str:
    """In a file's name, dollars would start a formula."""
    return "".join(c if c.isprintable() else "?" for c in text).replace("$", r"\$")
