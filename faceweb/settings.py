"""Every setting has a safe default, and the environment overrides it. docs/settings.md lists them."""

import os
import secrets
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import django_stubs_ext
import platformdirs
import tzlocal

from faceweb.core import service_urls
from faceweb.core.private_files import kept
from faceweb.core.strict_env import StrictEnv

django_stubs_ext.monkeypatch()
env = StrictEnv()

PACKAGE = Path(__file__).parent
# A wheel holds the templates and static files inside the package; a checkout holds them beside it.
RESOURCES = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DATA_DIR = Path(env.str("FACEWEB_DATA_DIR", "") or platformdirs.user_data_dir("faceweb")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
WEIGHTS_DIR = Path(env.str("FACEWEB_WEIGHTS_DIR", "") or DATA_DIR / "weights").expanduser().resolve()
DOWNLOAD_WEIGHTS: bool = env.bool("FACEWEB_DOWNLOAD_WEIGHTS", True) and not env.str("FACEWEB_WEIGHTS_DIR", "")

TRY_PAGE: bool = env.bool("FACEWEB_TRY_PAGE", True)
MAX_GUESTS: int = env.int("FACEWEB_MAX_GUESTS", 4)
GUEST_SECONDS: int = env.int("FACEWEB_GUEST_SECONDS", 300)
MAX_CAMERAS: int = env.int("FACEWEB_MAX_CAMERAS", 200)
MAX_UPLOAD_BYTES: int = env.int("FACEWEB_MAX_UPLOAD_MB", 512) * 2**20
WEBHOOKS_ALLOW_PRIVATE: bool = env.bool("FACEWEB_WEBHOOKS_ALLOW_PRIVATE", False)

KEEP_UNKNOWN_FACES = timedelta(days=1)
KEEP_THUMBNAILS = timedelta(days=env.int("FACEWEB_KEEP_THUMBNAILS_DAYS", 30))
KEEP_SIGHTINGS = timedelta(days=env.int("FACEWEB_KEEP_SIGHTINGS_DAYS", 365))
KEEP_UNUSED_PHOTOS = timedelta(days=env.int("FACEWEB_KEEP_UNUSED_PHOTOS_DAYS", 90))

# Where the site is reached

SITE_URL: str = env.str("FACEWEB_URL", "").rstrip("/")
BEHIND_PROXY = SITE_URL.startswith("https://")
LAN: bool = env.bool("FACEWEB_LAN", False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(SITE_URL).hostname])]
if LAN:
    from faceweb.runtime import lan

    ALLOWED_HOSTS += lan.addresses() + lan.host_names()
if BEHIND_PROXY:
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BEHIND_PROXY or LAN

DEBUG = False
SECRET_KEY_IS_GIVEN = bool(env.str("FACEWEB_SECRET_KEY", ""))
SECRET_KEY = env.str("FACEWEB_SECRET_KEY", "") or kept(DATA_DIR / "secret-key", lambda: secrets.token_urlsafe(50))
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:", "blob:"],
        "media-src": ["blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Storage and jobs

DATABASE: dict[str, Any]
SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY",
    },
}
if env.str("DATABASE_URL", "").strip():
    DATABASE = service_urls.database("DATABASE_URL") | {"ENGINE": "faceweb.runtime.postgresql"}
    # The pool's pauses between attempts double, so it gives up early. The next request then tries at once.
    POOL = {"min_size": 1, "max_size": 20, "timeout": 10, "reconnect_timeout": 2}
    DATABASE["OPTIONS"] = {"pool": POOL, "connect_timeout": 5} | DATABASE.get("OPTIONS", {})
else:
    DATABASE = SQLITE | {"NAME": DATA_DIR / "faceweb.sqlite3", "CONN_MAX_AGE": 60}
DATABASES = {"default": DATABASE}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL: str = service_urls.redis("REDIS_URL")
BROKER_FILE = DATA_DIR / "broker.sqlite3"
BROKER_TIMEOUT = 2  # seconds
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"max_retries": 0}
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"socket_connect_timeout": BROKER_TIMEOUT, "socket_timeout": BROKER_TIMEOUT}
else:
    CELERY_BROKER_URL = f"sqla+sqlite:///{BROKER_FILE}"
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"connect_args": {"timeout": BROKER_TIMEOUT}}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_PUBLISH_RETRY = False  # Every job is a row, and the sweep sends again whatever was lost.
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # It affects none of ours, but ends a long warning.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1


def gettext_noop(text: str) -> str:
    """It marks text for the catalogues. Django's own would need these settings to be loaded already."""
    return text


# The status page's label: (the function, seconds between runs). Each must be safe to run twice at once.
PERIODIC_TASKS = {
    gettext_noop("Closing meetings"): ("faceweb.attendance.marks.follow_the_clock", 15),
    gettext_noop("Deleting old data"): ("faceweb.privacy.tasks.enforce_retention", 600),
    gettext_noop("Wiping deleted data"): ("faceweb.runtime.database.scrub", 5),
    gettext_noop("Resuming trainings"): ("faceweb.recognisers.tasks.sweep", 5),
    gettext_noop("Checking stored models"): ("faceweb.recognisers.tasks.check_models", 60),
    gettext_noop("Resuming ZIP imports"): ("faceweb.enrolment.tasks.sweep", 15),
    gettext_noop("Telling staff of new photos"): ("faceweb.enrolment.approval.alerts.send_due", 300),
    gettext_noop("Sending email"): ("faceweb.runtime.mail.send_queued", 2),
    gettext_noop("Sending webhooks"): ("faceweb.api.tasks.sweep", 2),
    gettext_noop("Deleting old webhook messages"): ("faceweb.api.tasks.prune", 600),
}

# Django

INSTALLED_APPS = [
    "faceweb.runtime",
    "faceweb.accounts",
    "faceweb.people",
    "faceweb.galleries",
    "faceweb.staff",
    "faceweb.sso",
    "faceweb.recognisers",
    "faceweb.devices",
    "faceweb.enrolment",
    "faceweb.schedule",
    "faceweb.history",
    "faceweb.attendance",
    "faceweb.reports",
    "faceweb.privacy",
    "faceweb.live",
    "faceweb.api",
    "faceweb.backoffice",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "faceweb.core.languages.choose_language",
    "faceweb.runtime.submissions.SubmitOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "faceweb.devices.languages.remember_languages",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "faceweb.core.middleware.RetryConflicts",
    "faceweb.core.middleware.private_pages",
]
ROOT_URLCONF = "faceweb.urls"
ASGI_APPLICATION = "faceweb.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [RESOURCES / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "faceweb.core.pages.site",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.templatetags.tz",
                "faceweb.core.wording",
            ],
        },
    }
]
FORM_RENDERER = "faceweb.core.forms.FormRenderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [RESOURCES / "static"]
WHITENOISE_USE_FINDERS = True
DATA_UPLOAD_MAX_NUMBER_FIELDS = 12_000  # a tick for each member of the largest gallery
DATA_UPLOAD_MAX_NUMBER_FILES = 200

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

OIDC_ISSUER: str = env.str("FACEWEB_OIDC_ISSUER", "").strip()
OIDC_CLIENT_ID: str = env.str("FACEWEB_OIDC_CLIENT_ID", "").strip()
# django-environ would take a secret that begins with $ for the name of another variable.
OIDC_CLIENT_SECRET = os.environ.get("FACEWEB_OIDC_CLIENT_SECRET", "").strip()
OIDC_NAME: str = env.str("FACEWEB_OIDC_NAME", "").strip() or "single sign-on"
OIDC_TRUST_EMAIL: bool = env.bool("FACEWEB_OIDC_TRUST_EMAIL", False)

_email = service_urls.email("EMAIL_URL")
globals().update(_email)
SENDS_EMAIL = bool(_email)
DEFAULT_FROM_EMAIL = env.str("FACEWEB_FROM_EMAIL", f"faceweb@{urlsplit(SITE_URL).hostname or 'localhost'}")
EMAIL_TIMEOUT = 10

TIME_ZONE = str(env("FACEWEB_TIME_ZONE", ZoneInfo, tzlocal.get_localzone_name() or "UTC"))
LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("es", "Español"), ("fr", "Français"), ("de", "Deutsch")]
LOCALE_PATHS = [PACKAGE / "locale"]
_language = env.str("FACEWEB_LANGUAGE", "").strip().lower() or "en"
SITE_LANGUAGE: str = LANGUAGE_CODE if _language == "en" else _language
if SITE_LANGUAGE not in dict(LANGUAGES):
    raise SystemExit(f"FACEWEB_LANGUAGE must be en, es, fr or de, not “{_language}”.")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["faceweb.api.access.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["faceweb.api.access.WithinScope"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["faceweb.api.parsers.JSONParser"],
    "DEFAULT_PAGINATION_CLASS": "faceweb.api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "faceweb.api.schema.Schema",
    "EXCEPTION_HANDLER": "faceweb.api.errors.handle",
    "DEFAULT_METADATA_CLASS": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "FaceWeb",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SORT_OPERATIONS": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {
        "deepLinking": False,  # It would put links inside buttons, which screen readers cannot use.
        "defaultModelsExpandDepth": -1,
        "defaultModelExpandDepth": 4,
        "syntaxHighlight": False,
        "validatorUrl": None,
    },
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SCHEMA_PATH_PREFIX": "/api/v1/(galleries/{slug}/(?=.))?",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {"class": "faceweb.core.logs.DiscreetFormatter", "format": "%(asctime)s %(levelname)s %(message)s"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Their warnings repeat addresses and user names.
    "loggers": {name: {"level": "ERROR", "handlers": []} for name in ("django", "axes", "daphne")},
}
