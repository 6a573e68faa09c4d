"""The `faceweb` command."""

import gc
import io
import os
import sys

import django
from django.core.management import execute_from_command_line

USAGE = """\
Attendance by face, on your own server.

  faceweb serve            start the site
  faceweb import_photos    enrol a folder of people
  faceweb import_people    add people from a CSV or XLSX roster
  faceweb import_timetable add meetings from an iCalendar, CSV or XLSX file
  faceweb export_people    print a gallery's roster as CSV
  faceweb identify         name the faces in photos and videos
  faceweb evaluate         measure the methods on a folder of people
  faceweb create_key       make a key for a program, a kiosk or a fixed camera
  faceweb camera           send a fixed camera's picture to a site
  faceweb erase_person     delete all that is held on someone
  faceweb backup           save the whole site to one file
  faceweb restore          bring a backup back
  faceweb worker, beat     run jobs and the scheduler, when there are several servers

Add --help to any of them. `faceweb help` lists Django's own commands too."""

# These libraries read them when they are imported.
LIBRARY_DEFAULTS = {
    # Cameras run side by side. Threads inside each library call would only spin against each other.
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "OPENCV_LOG_LEVEL": "ERROR",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",  # silent
}


def main() -> None:
    if sys.argv[1:] in ([], ["--help"], ["-h"]):
        print(USAGE)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):  # Names in any script must survive a redirection, in any locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    os.environ["DJANGO_SETTINGS_MODULE"] = "faceweb.settings"
    if "--lan" in sys.argv:  # It changes settings, which are read before any command's options are.
        os.environ["FACEWEB_LAN"] = "true"
    for name, value in LIBRARY_DEFAULTS.items():
        os.environ.setdefault(name, value)
    _load_apps()
    execute_from_command_line(["faceweb", *sys.argv[1:]])


def _load_apps() -> None:
    """What is imported stays for good, so the garbage collector need never search it."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()
