from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from recognition.methods import METHODS


@login_not_required
def try_it(request: HttpRequest) -> HttpResponse:
    if not settings.TRY_PAGE and not request.user.is_staff:
        raise Http404
    available = [method for method in METHODS.values() if method.is_available(settings.WEIGHTS_DIR)]
    return render(request, "studio/try.html", {"methods": available})
