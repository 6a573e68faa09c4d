"""The ASGI application: pages over HTTP, cameras over WebSockets."""

import os

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware

from faceweb.runtime.handler import Handler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "faceweb.settings")
django.setup(set_prefix=False)

from faceweb.urls import sockets  # noqa: E402  (models can be imported only once Django is set up)

application = ProtocolTypeRouter({"http": Handler(), "websocket": CookieMiddleware(URLRouter(sockets))})
