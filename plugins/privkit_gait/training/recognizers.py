"""Teaching recognizers to tell people apart."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from torch import Tensor
from torch.nn import functional

from privkit_gait.networks.recognizers import GeiProjection, StripNetwork
from privkit_gait.silhouettes.alignment import Floats, Masks
from privkit_gait.training.corpus import Walk
from privkit_gait.training.loop import Run, fit

_PEOPLE_IN_BATCH = 12
_WALKS_EACH = 4
_PRINCIPAL_COMPONENTS = 256
_MOST_DISCRIMINANTS = 96


def train_network(network: StripNetwork, corpus: Sequence[Walk], run: Run) -> None:
    by_subject: dict[str, list[Walk]] = defaultdict(list)
    by_view: dict[str, dict[str, list[Walk]]] = defaultdict(lambda: defaultdict(list))
    for walk in corpus:
        by_subject[walk.subject].append(walk)
        by_view[walk.view][walk.subject].append(walk)

    def loss_of(rng: np.random.Generator) -> Tensor:
        # People are compared within a view, where telling them apart takes the finest cues.
        in_view = by_view[corpus[int(rng.integers(len(corpus)))].view]
        pool = in_view if len(in_view) >= _PEOPLE_IN_BATCH else by_subject
        subjects = rng.permutation(list(pool))[:_PEOPLE_IN_BATCH]
        batch = [
            _sample(walk, network.training_snippets, network.snippet, rng)
            for subject in subjects
            for walk in _pick(pool[subject], by_subject[subject], rng)
        ]
        strips = network.strips(torch.from_numpy(np.stack(batch)).to(run.device))
        with torch.autocast(run.device.type, enabled=False):
            return _contrast(strips)

    fit(network, loss_of, run, rate=6e-3)


def _pick(in_view: list[Walk], every: list[Walk], rng: np.random.Generator) -> list[Walk]:
    near = [in_view[index] for index in rng.permutation(len(in_view))[: _WALKS_EACH // 2]]
    rest = [walk for walk in every if all(walk is not each for each in near)] or every
    return near + [rest[i] for i in np.resize(rng.permutation(len(rest)), _WALKS_EACH - len(near))]


def _sample(walk: Walk, snippets: int, length: int, rng: np.random.Generator) -> Masks:
    """Snippets spread over half a gait cycle or a whole one, so that they show unlike poses."""
    room = max(1, len(walk) - length + 1)
    span = min(room, rng.choice([14, 28]))
    starts = rng.integers(room - span + 1) + (np.arange(snippets) + rng.random()) * span / snippets
    return walk.frames((starts.astype(int)[:, None] + np.arange(length)).ravel() % len(walk))


def _contrast(strips: Tensor) -> Tensor:
    """A supervised contrastive loss, on each strip and on all of them together."""
    each = torch.einsum("ase,bse->sab", strips, strips)
    logits = torch.cat([each * 8, each.mean(dim=0, keepdim=True) * 20])
    person = torch.arange(len(strips), device=strips.device) // _WALKS_EACH
    itself = torch.eye(len(strips), dtype=torch.bool, device=strips.device)
    same = (person[:, None] == person) & ~itself
    losses = -functional.log_softmax(logits.masked_fill(itself, -1e4), dim=2)[:, same].mean(dim=1)
    return losses[:-1].mean() + 0.5 * losses[-1]


def fit_gei(corpus: Sequence[Walk], seed: int, *, of_views: bool = False) -> GeiProjection:
    """PCA, then LDA: an embedding of subjects, or a score for each view in numerical order."""
    images: Floats = np.stack([walk.frames().mean(0, np.float32).ravel() for walk in corpus])
    labels = [int(walk.view) if of_views else walk.subject for walk in corpus]
    pca = PCA(min(_PRINCIPAL_COMPONENTS, max(2, len(images) // 4)), random_state=seed)
    lda = LinearDiscriminantAnalysis().fit(pca.fit_transform(images), labels)
    if of_views:
        matrix, bias = lda.coef_, lda.intercept_
    else:
        matrix = lda.scalings_[:, :_MOST_DISCRIMINANTS].T
        bias = -matrix @ lda.xbar_
    weight = matrix @ pca.components_
    projection = GeiProjection(len(weight))
    state = {"weight": weight, "bias": bias - weight @ pca.mean_}
    projection.linear.load_state_dict({name: torch.tensor(each) for name, each in state.items()})
    return projection
