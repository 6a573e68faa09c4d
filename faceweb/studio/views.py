from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from recognition.methods import METHODS

DESCRIPTIONS = {
    "sface": _("Two neural networks from OpenCV, YuNet and SFace. The most accurate method."),
    "builtin": _("FaceWeb's own small neural networks. The quickest method, with nothing to download."),
    "fisherfaces": _(
        "From the first research paper. It finds a face by skin colour and a template, then compares the patterns "
        "of pixels that best tell people apart."
    ),
    "eigenfaces": _(
        "Like fisherfaces, but it compares the patterns of pixels that vary most. It is easily misled by light."
    ),
    "wavelet-svd": _(
        "From the second research paper. It finds a face by skin colour, then compares its coarse shapes and edges."
    ),
}


@login_not_required
def try_it(request: HttpRequest) -> HttpResponse:
    if not settings.TRY_PAGE and not request.user.is_staff:
        raise Http404
    available = [
        (name, DESCRIPTIONS[name]) for name, method in METHODS.items() if method.is_available(settings.WEIGHTS_DIR)
    ]
    return render(request, "studio/try.html", {"methods": available})
