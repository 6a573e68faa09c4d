from channels.security.websocket import WebsocketDenier
from django.contrib import admin
from django.urls import include, path, re_path

from faceweb.live.urls import sockets as cameras
from faceweb.studio.urls import sockets as studio

APPS = (
    *("runtime", "accounts", "galleries", "recognisers", "devices", "enrolment", "schedule", "history"),
    *("attendance", "reports", "privacy", "live", "studio", "staff", "sso", "api.webhooks", "backoffice"),
)

urlpatterns = [
    path("api/v1/", include("faceweb.api.urls")),  # first, since addresses are tried in order
    *(path("", include(f"faceweb.{app}.urls")) for app in APPS),
    path("admin/", admin.site.urls),
]

sockets = [*cameras, *studio, re_path("", WebsocketDenier.as_asgi())]

handler400 = "faceweb.core.error_pages.bad_request"
handler500 = "faceweb.core.error_pages.server_error"
