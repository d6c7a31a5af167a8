"""Draws the walks that a request asks for."""

import numpy as np

from privkit import Progress
from privkit_gait.evaluation.request import Request
from privkit_gait.evaluation.walks.screening import Screen
from privkit_gait.evaluation.walks.tree import Panel, Probe, Tree, Unlabelled


def usable_draw(
    request: Request, progress: Progress
) -> tuple[Tree | Unlabelled, list[Probe], Panel | None]:
    """Drawn again without what proves unusable, which spares reading every probe."""
    screen = Screen(progress)
    request.left_out = screen.unusable
    while True:
        tree, panel = request.tree(), None
        probes = _draw(request, tree, np.random.default_rng(request.seed))
        sources = [each.source for each in probes]
        if request.attackers and isinstance(tree, Tree):
            panel = tree.draw_panel(np.random.default_rng(request.seed))
            sources += [*panel.to_protect, *(p.source for g in panel.groups for p in g)]
        targets = [each.target for each in probes if each.target and not request.target]
        to_read = (each.path for each in (*tree.gallery, *targets))
        if screen.passes(to_read, {each.path for each in sources}):
            return tree, probes, panel


def _draw(request: Request, tree: Tree | Unlabelled, rng: np.random.Generator) -> list[Probe]:
    if isinstance(tree, Unlabelled):
        return tree.draw(request.probes, rng, request.target)
    if request.target_subjects:
        return tree.draw_pairs(request.probes, request.target_subjects, rng)
    return tree.draw(request.probes, rng)
