"""The layers through which the cloak attacks DETR."""

import pytest
import torch

from privkit_people.gradients import frozen_conv


@pytest.mark.parametrize(("size", "stride"), [(1, 1), (1, 2), (3, 1), (3, 2), (7, 2)])
def test_a_frozen_convolution_keeps_no_tensor_and_gives_the_true_gradient(size, stride):
    torch.manual_seed(0)
    conv = torch.nn.Conv2d(3, 5, size, stride, size // 2).requires_grad_(False)
    image = torch.randn(1, 3, 12, 15, requires_grad=True)
    kept = []
    with torch.autograd.graph.saved_tensors_hooks(kept.append, lambda _: None):
        output = frozen_conv(image, conv.weight, conv.bias, stride, 1)
    assert not kept
    (ours,) = torch.autograd.grad(output.square().sum(), image)
    (true,) = torch.autograd.grad(conv(image).square().sum(), image)
    torch.testing.assert_close(ours, true)
