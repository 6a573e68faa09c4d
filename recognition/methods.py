"""The one table of named methods."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from recognition.descriptors import Descriptor
from recognition.descriptors.network import NetworkDescriptor
from recognition.descriptors.pixels import PixelDescriptor
from recognition.descriptors.sface import SFaceDescriptor
from recognition.descriptors.wavelet_svd import WaveletSvdDescriptor
from recognition.finders import Finder
from recognition.finders.builtin import BuiltinFinder
from recognition.finders.dynamic_template import DynamicTemplateFinder
from recognition.finders.scanning import ScanningFinder
from recognition.finders.skin_mixture import SkinMixtureFinder
from recognition.finders.yunet import YuNetFinder
from recognition.matching.population import Population
from recognition.network import ASSETS
from recognition.pipeline import Pipeline
from recognition.sameness import QuickCheck
from recognition.weights import SFACE, YUNET, WeightFile

# Raise this when a change of code alters the vectors by more than rounding. A change of assets is noticed by itself.
REVISION = 1


@dataclass(frozen=True)
class Method:
    name: str
    finder: Callable[[Path | None], Finder]  # each is given the folder of weights
    descriptor: Callable[[Path | None], Descriptor]
    assets: tuple[str, ...] = ()
    weights: tuple[WeightFile, ...] = ()
    discriminant: bool = True
    reads_colour: bool = True
    is_costly: bool = False  # its descriptor, so that a tracker spares it where it can
    from_paper: bool = False  # its landmarks are a template's, so it cannot see a head turn

    @property
    def population_file(self) -> Path:
        return ASSETS / f"population-{self.name}.npz"

    @cached_property
    def population(self) -> Population:
        return Population.load(self.population_file)

    @cached_property
    def version(self) -> str:
        """Vectors and models of another version must be made again from the photos."""
        digest = hashlib.sha256(f"{REVISION} {self.name} {[file.sha256 for file in self.weights]}".encode())
        for path in (self.population_file, *(ASSETS / name for name in self.assets)):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    def is_available(self, weights: Path | None) -> bool:
        return all(weights and file.is_in(weights) for file in self.weights)


@cache
def _builtin_finder() -> BuiltinFinder:
    return BuiltinFinder()


@cache
def _yunet_finder(weights: Path | None) -> YuNetFinder:
    return YuNetFinder(YUNET.path_in(weights))


METHODS = {
    method.name: method
    for method in (
        Method(
            "sface",
            _yunet_finder,
            lambda weights: SFaceDescriptor(SFACE.path_in(weights)),
            weights=(YUNET, SFACE),
            is_costly=True,
        ),
        Method(
            "builtin",
            lambda _: _builtin_finder(),
            lambda _: NetworkDescriptor(),
            assets=("template.onnx", "landmarks.onnx", "verifier.onnx", "descriptor.onnx"),
            reads_colour=False,
        ),
        Method(
            "fisherfaces",
            lambda _: DynamicTemplateFinder(),
            lambda _: PixelDescriptor(),
            assets=("papers.npz",),
            from_paper=True,
        ),
        Method(
            "eigenfaces",
            lambda _: DynamicTemplateFinder(),
            lambda _: PixelDescriptor(),
            assets=("papers.npz",),
            discriminant=False,
            from_paper=True,
        ),
        Method(
            "wavelet-svd",
            lambda _: SkinMixtureFinder(),
            lambda _: WaveletSvdDescriptor(),
            assets=("papers.npz",),
            from_paper=True,
        ),
    )
}


@cache
def load(name: str, weights: Path | None = None) -> Pipeline:
    """The method's pipeline, loaded once and safe to share between threads."""
    method = METHODS[name]
    quick_check = QuickCheck(METHODS["builtin"].population) if method.is_costly else None
    return Pipeline(method.finder(weights), method.descriptor(weights), method.population, quick_check)


def best_method(weights: Path | None = None) -> Method:
    return next(method for method in METHODS.values() if method.is_available(weights))


def best_finder(weights: Path | None = None) -> ScanningFinder:
    return _yunet_finder(weights) if METHODS["sface"].is_available(weights) else _builtin_finder()
