from django.contrib.auth import views as auth
from django.urls import path

from faceweb.accounts import views


def page(name: str) -> dict[str, str]:
    return {"template_name": f"accounts/{name}.html"}


urlpatterns = [
    path("setup/<token>/", views.setup, name="setup"),
    path("sign-in/", views.SignIn.as_view(), name="login"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path("password/", auth.PasswordChangeView.as_view(**page("password")), name="password_change"),
    path("password/done/", auth.PasswordChangeDoneView.as_view(**page("password_done")), name="password_change_done"),
    path("password/reset/", views.reset_password, name="password_reset"),
    path("password/reset/sent/", auth.PasswordResetDoneView.as_view(**page("reset_sent")), name="password_reset_done"),
    path(
        "password/reset/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(**page("password")),
        name="password_reset_confirm",
    ),
    path(
        "password/reset/done/",
        auth.PasswordResetCompleteView.as_view(**page("password_done")),
        name="password_reset_complete",
    ),
]
