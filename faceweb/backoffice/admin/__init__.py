from django.contrib import admin
from django.contrib.auth.models import Group
from django.utils.translation import gettext_lazy as _

from faceweb.backoffice.admin import accounts, galleries, memberships, people  # noqa: F401

admin.site.site_header = admin.site.site_title = _("FaceWeb admin")
admin.site.index_title = _("Everything on this site")
admin.site.unregister(Group)
