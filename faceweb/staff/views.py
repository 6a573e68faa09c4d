from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from faceweb.accounts.access import administrator
from faceweb.accounts.emails import confirmed_holders
from faceweb.accounts.models import User, free_username
from faceweb.accounts.views import sign_in
from faceweb.core.addresses import absolute
from faceweb.core.errors import RefusedError
from faceweb.core.pages import posted
from faceweb.staff import invitations
from faceweb.staff.forms import AcceptForm, AccessForm, InviteManyForm, InviteOneForm, JoinForm
from faceweb.staff.models import StaffInvitation
from faceweb.staff.roles import Access, set_access, staff_and_assistants

OUTCOMES = {
    invitations.Outcome.INVITED: gettext_lazy("Invited: %(count)s."),
    invitations.Outcome.WAITING: gettext_lazy("Already invited: %(count)s."),
    invitations.Outcome.JOINED: gettext_lazy("Already joined: %(count)s."),
}


def _site(request: HttpRequest) -> str:
    return absolute(request, "/").rstrip("/")


def staff(request: HttpRequest) -> HttpResponse:
    user = administrator(request)
    many = InviteManyForm(request.POST if "lines" in request.POST else None)
    one = InviteOneForm(request.POST if "email" in request.POST else None)
    form = many if many.is_bound else one
    if form.is_valid():
        outcomes = invitations.invite(form.invitees(), user, _site(request))
        messages.success(request, " ".join(OUTCOMES[outcome] % {"count": count} for outcome, count in outcomes.items()))
        return redirect("staff")
    accounts = staff_and_assistants().prefetch_related("galleries", "assisted_galleries")
    context = {
        "many": many,
        "one": one,
        "site": _site(request),
        "invitations": StaffInvitation.objects.select_related("by", "message").prefetch_related("galleries"),
        "accounts": [(each, Access.of(each)) for each in accounts.order_by("-is_active", Lower("username"))],
    }
    return render(request, "staff/staff.html", context)


@require_POST
@transaction.atomic
def invitation(request: HttpRequest, pk: int) -> HttpResponse:
    user = administrator(request)
    found = StaffInvitation.objects.select_for_update().filter(pk=pk).first()
    if found is None:
        messages.error(request, _("That invitation has already been accepted or revoked."))
    elif "revoke" in request.POST:
        invitations.revoke(found, user)
        messages.success(request, _("The link for %(email)s no longer works.") % {"email": found.email})
    else:
        invitations.send(found, user, _site(request))
        if settings.SENDS_EMAIL:
            messages.success(request, _("The invitation for %(email)s is being sent again.") % {"email": found.email})
        else:
            messages.success(request, _("The invitation for %(email)s is renewed.") % {"email": found.email})
    return redirect("staff")


def account(request: HttpRequest, pk: int) -> HttpResponse:
    user, found = administrator(request), get_object_or_404(User, pk=pk)
    form = AccessForm(posted(request), found)
    if form.is_valid():
        try:
            set_access(found, form.access(), user)
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The account %(name)s is saved.") % {"name": found})
            return redirect("home" if found == user and not found.is_superuser else "staff")
    return render(request, "staff/account.html", {"account": found, "form": form})


@login_not_required
@transaction.atomic
def join(request: HttpRequest, token: str) -> HttpResponse:
    found = StaffInvitation.valid(token)
    if found is None:
        return render(request, "staff/invitation_gone.html", status=404)
    if isinstance(request.user, User):
        return _join_signed_in(request, found, request.user)
    form = JoinForm(posted(request), instance=User(email=found.email), initial={"username": free_username(found.email)})
    if not form.is_valid():
        context = {"invitation": found, "form": form, "has_account": bool(confirmed_holders(found.email))}
        return render(request, "staff/join.html", context)
    user = form.save()
    invitations.accept(found, user)
    sign_in(request, user)
    return redirect("home")


def _join_signed_in(request: HttpRequest, found: StaffInvitation, user: User) -> HttpResponse:
    form = AcceptForm(request, user)
    # An administrator who tries out a link that they copied must not use it up.
    if user == found.by or not form.is_valid():
        return render(request, "staff/join.html", {"invitation": found, "form": form})
    invitations.accept(found, user)
    return redirect("home")
