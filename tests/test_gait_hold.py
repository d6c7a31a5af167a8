"""`gait.hold`, and the stand-in classifier."""

from pathlib import Path

import numpy as np
import pytest
import torch

import privkit
from privkit_gait.catalogue.shipped import WEIGHTS
from privkit_gait.networks.classifier import Clinic
from privkit_gait.networks.files import Card, load, to_bytes
from privkit_gait.options import GaitOptions
from privkit_gait.roles import CLASSIFIER
from privkit_gait.silhouettes.measures import leg_spreads, trunk_line
from privkit_gait.training.clinic import CLASSES, patients
from tests.walks import protect_walk, walk

FIRM = {"strength": "high", "method": "vae", "iterations": 20}


def drifts(read, hold, **settings):
    source = walk(frames=13, azimuth=20)
    for options in (FIRM, FIRM | {"hold": hold}):
        result, _ = protect_walk(source, options=options, audit=False, **settings)
        before, after = (read(torch.tensor(each).float()) for each in (source, result))
        yield float((after - before).square().mean())


def test_a_held_measure_moves_less():
    free, held = drifts(lambda w: torch.cat([trunk_line(w), leg_spreads(w)]), "trunk, Steps")
    assert held < free / 2


def test_a_held_classifier_moves_less():
    torch.manual_seed(0)
    network = Clinic(3)
    network.body = load(WEIGHTS / "gait-motion.safetensors")[0]
    network.head.weight.data.normal_(0, 5)
    card = Card(architecture="clinic", arguments={"outputs": 3}, data="", seed=0, steps=0)
    Path("own.safetensors").write_bytes(
        to_bytes(network, card.model_copy(update={"classes": [*"abc"]}))
    )
    use = {"gait-classifier": "own.safetensors"}
    classifier = privkit.load_backends(use=use).get(CLASSIFIER)
    free, held = drifts(lambda w: classifier.logits(w[None]).diff(), "classifier", use=use)
    assert held < free / 2


def test_the_stand_in_classifier_is_trained_by_name_and_stands_in_the_report(cli):
    assert cli("gait", "train", "gait-clinic", "--scale", 0.002, "-o", "m").exit_code == 0
    use = {"gait-classifier": "m/gait-clinic.safetensors"}
    assert privkit.load_backends(use=use).get(CLASSIFIER).classes == [*CLASSES]
    options = {"hold": "classifier", "iterations": 1}
    _, result = protect_walk(walk(frames=3), options=options, use=use, audit=False)
    assert use["gait-classifier"] in {each.name for each in result.backends}


def test_holding_a_classifier_that_is_absent_says_how_to_give_one():
    with pytest.raises(privkit.ModelError, match="--use gait-classifier=FILE"):
        protect_walk(walk(frames=3), options={"hold": "classifier"})


def test_an_unknown_measure_is_refused_with_the_known_ones():
    assert GaitOptions(hold="none").hold == ()
    with pytest.raises(privkit.UsageError, match="steps"):
        protect_walk(walk(frames=3), options={"hold": "mood"})


def test_the_planted_asymmetry_shows_in_the_trunks_line():
    tilts = {"typical": [], "limp": [], "asymmetry": []}
    for condition, each in patients(18, seed=0, frames=26):
        line = trunk_line(torch.tensor(each.frames()).float())
        tilts[condition].append(float((line[0] - line[-1]).abs()))
    assert np.median(tilts["asymmetry"]) > 1.5 * np.median(tilts["typical"])
