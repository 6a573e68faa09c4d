from django.contrib import admin
from django.contrib.auth.models import Group

from faceweb.backoffice.admin import accounts, galleries, memberships, people  # noqa: F401

admin.site.site_header = admin.site.site_title = "FaceWeb admin"
admin.site.index_title = "Everything on this site"
admin.site.unregister(Group)
