"""The layers, the training loop and the export that our networks share."""

import time
from collections.abc import Callable

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from recognition.network import ASSETS
from training.corpus import WORK

WARM_UP_STEPS = 200  # over which the learning rate rises from zero
DECAY_SHARE = 0.6  # the last part of the steps, over which it falls to zero again
CHECKPOINT_STEPS = 500


def layer(inputs: int, outputs: int, stride: int = 1, *, relu: bool = True) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), *([nn.ReLU(inplace=True)] if relu else []))


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(layer(channels, channels), layer(channels, channels, relu=False))

    def forward(self, batch: Tensor) -> Tensor:
        return torch.relu(batch + self.body(batch))


def run(net: nn.Module, batch: Tensor) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        output: Tensor = net(batch.contiguous(memory_format=torch.channels_last))
    return output.float()


def train(name: str, net: nn.Module, loss_at: Callable[[int], Tensor], steps: int, rate: float) -> None:
    """Minimise `loss_at(step)`. An interrupted run goes on from its last checkpoint."""
    net.to(memory_format=torch.channels_last)
    matrices = [weight for weight in net.parameters() if weight.ndim > 1]
    others = [weight for weight in net.parameters() if weight.ndim <= 1]
    optimiser = torch.optim.AdamW(
        [{"params": matrices, "weight_decay": 0.05}, {"params": others, "weight_decay": 0}],
        betas=(0.9, 0.98),
        fused=True,
    )
    checkpoint, first = WORK / f"{name}.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        net.load_state_dict(saved["net"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    losses, started = [], time.monotonic()
    for step in range(first, steps):
        torch.manual_seed(step)
        for group in optimiser.param_groups:
            group["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 1, (steps - step) / (DECAY_SHARE * steps))
        loss = loss_at(step)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            recent_loss = np.mean(losses[-CHECKPOINT_STEPS:])
            print(f"{name} {step + 1}/{steps}: loss {recent_loss:.4f}, {time.monotonic() - started:.0f} s")
            torch.save({"net": net.state_dict(), "optimiser": optimiser.state_dict(), "step": step + 1}, checkpoint)


def export(name: str, net: nn.Module, size: int, free_axes: dict[int, str]) -> None:
    """Write ONNX with the weights stored at half precision, which halves the wheel."""
    path = str(ASSETS / f"{name}.onnx")
    torch.onnx.export(
        net.eval(),
        (torch.zeros(1, 1, size, size),),
        path,
        input_names=["data"],
        dynamic_axes={"data": free_axes},
        dynamo=False,
    )
    model = onnx.load(path)
    for weight in model.graph.initializer:
        if weight.data_type == TensorProto.FLOAT:
            weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), weight.name))
            model.graph.node.insert(
                0, helper.make_node("Cast", [f"{weight.name}16"], [weight.name], to=TensorProto.FLOAT)
            )
            weight.name += "16"
    onnx.save(model, path)
