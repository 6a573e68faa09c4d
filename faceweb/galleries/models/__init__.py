from faceweb.galleries.models.gallery import AUTOMATIC, Gallery
from faceweb.galleries.models.membership import Group, GroupMembership, Membership

__all__ = ["AUTOMATIC", "Gallery", "Group", "GroupMembership", "Membership"]
