"""The page from which a device installs the certificate of `serve --lan`."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header

from faceweb.runtime.authority import Authority, authority_file

FILE_NAME = "faceweb.crt"


@login_not_required
def certificate(request: HttpRequest, download: bool = False) -> HttpResponse:
    if not settings.LAN or not authority_file().exists():  # There is nothing to install.
        return redirect(settings.LOGIN_REDIRECT_URL)
    authority = Authority.kept()
    if not download:
        return render(request, "runtime/certificate.html", {"authority": authority, "file_name": FILE_NAME})
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=FILE_NAME)}
    return HttpResponse(authority.public_pem, content_type="application/x-x509-ca-cert", headers=headers)
