"""The ASGI application: pages over HTTP, cameras over WebSockets."""

import os

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "faceweb.settings")
pages = get_asgi_application()

from faceweb.urls import sockets  # noqa: E402  (models can be imported only once Django is set up)

application = ProtocolTypeRouter({"http": pages, "websocket": CookieMiddleware(URLRouter(sockets))})
