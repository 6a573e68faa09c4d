from faceweb.enrolment.models.approval import PhotoAlert, PhotoReview
from faceweb.enrolment.models.draft_faces import DraftFace
from faceweb.enrolment.models.drafts import Draft, DraftPhoto
from faceweb.enrolment.models.invitations import ChangedAddress, Invitation
from faceweb.enrolment.models.sharing import SharingRequest
from faceweb.enrolment.models.suppression import SuppressedHash

__all__ = [
    "ChangedAddress",
    "Draft",
    "DraftFace",
    "DraftPhoto",
    "Invitation",
    "PhotoAlert",
    "PhotoReview",
    "SharingRequest",
    "SuppressedHash",
]
