"""A camera's RTSP server, showing one JPEG behind a password. Debian's own Python runs it: PORT PICTURE PASSWORD."""

import sys

import gi

gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

port, picture, password = sys.argv[1:]
Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    f"( filesrc location={picture} ! jpegdec ! imagefreeze is-live=true ! videoconvert"
    " ! video/x-raw,format=I420,framerate=15/1 ! jpegenc ! rtpjpegpay name=pay0 )"
)
permissions = GstRtspServer.RTSPPermissions()
for permission in ("media.factory.access", "media.factory.construct"):
    permissions.add_permission_for_role("viewer", permission, True)
factory.set_permissions(permissions)
viewer, gate = GstRtspServer.RTSPToken(), GstRtspServer.RTSPAuth()
viewer.set_string("media.factory.role", "viewer")
gate.add_basic(GstRtspServer.RTSPAuth.make_basic("viewer", password), viewer)

server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
server.set_auth(gate)
server.get_mount_points().add_factory("/door", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
