"""What `--preset paper` means for an evaluation."""

import privkit
from privkit_gait.catalogue.published import PAPER_JUDGE
from privkit_gait.evaluation.request import Request
from privkit_gait.evaluation.walks.tree import Tree, Unlabelled
from privkit_gait.roles import PRIOR, SURROGATE

_PAPER_TARGETS = ("102", "103")
_PAPER_FRAMES = 30


def follow_preset(request: Request, tree: Tree | Unlabelled) -> list[str]:
    """Setting 1 of Table I. Returns what keeps the run from being that."""
    backends = privkit.load_backends(**request.settings)
    is_papers = [backends.name(r) in (r.paper or "").split(",") for r in (PRIOR, SURROGATE)]
    if not any(is_papers):
        return [
            "This is the paper's loop on other models, not its Table I. "
            "That needs --accept-licence, and no --use."
        ]
    request.judges = request.judges or [PAPER_JUDGE]
    if request.protected:
        return []
    request.frames = request.frames or _PAPER_FRAMES
    options = request.gait_options()
    can_aim = options.impersonation and not options.same_target_per_subject
    if can_aim and isinstance(tree, Tree) and set(_PAPER_TARGETS) < set(tree.subjects):
        request.target_subjects = request.target_subjects or _PAPER_TARGETS
    if all(is_papers) and (request.target_subjects or request.target):
        return []
    return ["The models or the targets are not those of the paper's Table I."]
