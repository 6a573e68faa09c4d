"""Driving a running site from outside, through its API."""

import requests

from tests import faces
from tests.served import eventually

OPEN_SITE = """
from django.test import Client
user = User.objects.create(username="staff", is_staff=True)
gallery = Gallery.objects.create(name="Physics")
gallery.staff.add(user)
client = Client()
client.force_login(user, "django.contrib.auth.backends.ModelBackend")
print(Key.issue(gallery, "Tests", "write", None), client.session.session_key)
"""


class Office:
    def __init__(self, site):
        self.site = site
        self.key, session = site.run("shell", "-v0", "-c", OPEN_SITE).split()
        self.cookie = f"sessionid={session}"

    def call(self, verb, path, **options):
        address = f"{self.site.url}/api/v1/galleries/physics/{path}/"
        answer = requests.request(verb, address, headers={"Authorization": f"Bearer {self.key}"}, timeout=60, **options)
        answer.raise_for_status()
        return answer.json()

    def enrol(self, name, face, shots=range(1, 4)):
        self.call("POST", "people", json={"id": name, "name": name})
        self.call("POST", f"people/{name}/consent", json={"state": "given", "wording": "Yes"})
        for shot in shots:
            self.call("POST", f"people/{name}/photos", files={"photo": faces.photo(face, shot)})

    def health(self):
        return requests.get(f"{self.site.url}/healthz", timeout=60).json()

    def job_states(self):
        return {job["state"] for job in self.call("GET", "jobs")["results"]}

    def wait_for_jobs(self):
        eventually(lambda: self.job_states() == {"done"}, 90)

    def camera(self, site=None):
        return (site or self.site).camera("galleries/physics", cookie=self.cookie)

    def marks(self):
        meeting = self.call("POST", "meetings")["id"]
        return [mark["person"] for mark in self.call("GET", f"meetings/{meeting}/marks")["results"]]
