from faceweb.enrolment.models.draft_faces import DraftFace
from faceweb.enrolment.models.drafts import Draft, DraftPhoto
from faceweb.enrolment.models.invitations import Invitation
from faceweb.enrolment.models.suppression import SuppressedHash

__all__ = ["Draft", "DraftFace", "DraftPhoto", "Invitation", "SuppressedHash"]
