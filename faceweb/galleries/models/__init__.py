from faceweb.galleries.models.gallery import AUTOMATIC, Gallery, Membership, people_run_by

__all__ = ["AUTOMATIC", "Gallery", "Membership", "people_run_by"]
