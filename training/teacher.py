"""SFace in PyTorch, where batches of bfloat16 label faces several times faster than OpenCV does."""

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from recognition.arrays import Array

MIDDLE_LAYER = 34


class Teacher:
    def __init__(self, path: str) -> None:
        graph = onnx.load(path).graph
        values = {item.name: torch.tensor(numpy_helper.to_array(item)) for item in graph.initializer}
        layers: list[nn.Module] = []
        for node in graph.node:
            settings = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
            inputs = [values[name] for name in node.input if name in values]
            if node.op_type == "DequantizeLinear":
                whole, axis = inputs[0].float(), settings["axis"]
                scale, zero = (
                    part.float().repeat_interleave(settings["block_size"], axis).narrow(axis, 0, whole.shape[axis])
                    for part in inputs[1:]
                )
                values[node.output[0]] = (whole - zero) * scale
            elif node.op_type == "Reshape":
                values[node.output[0]] = inputs[0].reshape(inputs[1].tolist())
            elif node.op_type == "Conv":
                out, per_group, size, _ = inputs[0].shape
                groups = settings["group"]
                conv = nn.Conv2d(
                    per_group * groups, out, size, settings["strides"][0], size // 2, groups=groups, bias=False
                )
                conv.weight.data = inputs[0]
                layers.append(conv.eval())
            elif node.op_type == "BatchNormalization":
                kind = nn.BatchNorm1d if isinstance(layers[-1], nn.Linear) else nn.BatchNorm2d
                norm = kind(len(inputs[0]), settings["epsilon"]).eval()
                norm.weight.data, norm.bias.data, norm.running_mean, norm.running_var = inputs
                if isinstance(layers[-1], nn.Conv2d):
                    layers[-1] = nn.utils.fuse_conv_bn_eval(layers[-1], norm)
                else:
                    layers.append(norm)
            elif node.op_type == "PRelu":
                prelu = nn.PReLU(inputs[0].numel())
                prelu.weight.data = inputs[0].flatten()
                layers.append(prelu)
            elif node.op_type == "Gemm":
                linear = nn.Linear(*inputs[0].shape[::-1])
                linear.weight.data, linear.bias.data = inputs
                layers += [nn.Flatten(), linear]
        self.net = nn.Sequential(*layers).bfloat16().to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def __call__(self, faces: Array) -> Array:
        """Unit vectors (n, 128) of aligned BGR faces (n, 112, 112, 3)."""
        return np.asarray(nn.functional.normalize(self.net(_input(faces)).float()))

    @torch.inference_mode()
    def looks(self, faces: Array) -> Array:
        """(n, 512) from the middle of the network, where age, sex and origin still show."""
        return np.asarray(self.net[:MIDDLE_LAYER](_input(faces))[:, :, 3:13, 3:11].float().mean((2, 3)))


def _input(faces: Array) -> Tensor:
    return ((torch.from_numpy(np.ascontiguousarray(faces[..., ::-1])).permute(0, 3, 1, 2) - 127.5) / 128).bfloat16()
