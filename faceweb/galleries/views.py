from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from faceweb.accounts.access import signed_in, staff
from faceweb.accounts.first_run import setup_token
from faceweb.core.pages import posted
from faceweb.galleries.forms import NewGalleryForm
from faceweb.galleries.models import Gallery


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "galleries/welcome.html", {"needs_setup": bool(setup_token())})
    user = signed_in(request)
    if not user.is_staff:
        return redirect("my_record")
    galleries = Gallery.objects.run_by(user).annotate(size=Count("memberships")).order_by("name")
    return render(request, "galleries/home.html", {"galleries": galleries})


@transaction.atomic
def new_gallery(request: HttpRequest) -> HttpResponse:
    user, form = staff(request), NewGalleryForm(posted(request))
    if not form.is_valid():
        return render(request, "galleries/new.html", {"form": form})
    gallery = form.save()
    gallery.staff.add(user)
    return redirect(gallery)
