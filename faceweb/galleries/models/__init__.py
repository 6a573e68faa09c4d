from faceweb.galleries.models.gallery import AUTOMATIC, Gallery, Membership, people_run_by
from faceweb.galleries.models.keys import Key, Pairing
from faceweb.galleries.models.pulse import Pulse
from faceweb.galleries.models.training import Description, Job, ModelVersion

__all__ = [
    "AUTOMATIC",
    "Description",
    "Gallery",
    "Job",
    "Key",
    "Membership",
    "ModelVersion",
    "Pairing",
    "Pulse",
    "people_run_by",
]
