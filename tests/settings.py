"""The real settings, in a scratch folder. A `serve` that a test starts there shares the test database."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

# Where the developer's own site keeps the weights of sface. Further test processes inherit it.
own_data = os.environ.get("FACEWEB_DATA_DIR") or platformdirs.user_data_dir("faceweb")
os.environ.setdefault("FACEWEB_TEST_WEIGHTS", os.environ.get("FACEWEB_WEIGHTS_DIR") or f"{own_data}/weights")

os.environ["FACEWEB_DATA_DIR"] = tempfile.mkdtemp(prefix="faceweb-tests-")
os.environ["FACEWEB_DOWNLOAD_WEIGHTS"] = "false"
os.environ["FACEWEB_TIME_ZONE"] = "Europe/London"
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
os.environ.pop("FACEWEB_WEIGHTS_DIR", None)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Each of hundreds of processes would compile the whole site again.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"  # Playwright keeps an event loop running in the tests' thread.
atexit.register(shutil.rmtree, os.environ["FACEWEB_DATA_DIR"], ignore_errors=True)

from faceweb.settings import *  # noqa: E402, F403
from faceweb.settings import DATABASE  # noqa: E402

DATABASE["TEST"] = {"MIGRATE": False}  # As for a new site. tests/upgrade runs the migrations.
if isinstance(DATABASE["NAME"], Path):
    DATABASE["TEST"]["NAME"] = DATABASE["NAME"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Otherwise each test client lists all static files.
