"""Everything but live frames, through the commands, pages and API: at a usual size, and at ten times that."""

import io
import os
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil
import requests

from benchmarks import common
from tests.served import Site

ROOT = Path(__file__).parents[1]
PAGES = [
    *(f"/galleries/bench/{page}" for page in ("", "people/", "meetings/", "reports/", "reports/?below=80")),
    *(f"/galleries/bench/{page}" for page in ("reports/hours/", "reports/people/2/", "marks.csv", "marks.xlsx")),
    *("/meetings/2/", "/history/", "/history/?gallery=bench&person=person", "/history/?result=unknown"),
    *("/history/?result=named&camera=1", "/admin/people/person/", "/admin/galleries/membership/"),
    "/api/v1/galleries/bench/sightings/",
]


class Client(requests.Session):
    def __init__(self, site: Site) -> None:
        super().__init__()
        self.site = site
        self.cookies.set("sessionid", site.run("shell", "-v0", "-c", common.STAFF_COOKIE).partition("=")[2])
        self.headers["Authorization"] = "Bearer " + site.run("create_key", "--gallery", "bench", "--scope", "write")
        self.program = requests.Session()  # It sends the key and no cookie.
        self.program.headers = self.headers
        self.hooks["response"].append(lambda response, **_: response.raise_for_status())

    def open(self, path: str) -> str:
        return self.get(self.site.url + path).content.decode(errors="replace")

    def submit(self, path: str, file: tuple[str, bytes] | None = None, **fields: str) -> str:
        self.open("/galleries/bench/import/")
        fields["csrfmiddlewaretoken"] = self.cookies["csrftoken"]
        return self.post(self.site.url + path, fields, files={"file": file} if file else None).url.removeprefix(
            self.site.url
        )

    def api(self, path: str, photo: bytes | None = None, **body: str) -> None:
        address = f"{self.site.url}/api/v1/galleries/bench/{path}/"
        self.program.post(address, json=body, files={"photo": photo} if photo else None).raise_for_status()


def import_zip(client: Client, people: dict[str, list[bytes]]) -> None:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, photos in people.items():
            archive.writestr(f"{name}/1.jpg", photos[0])
    preview = client.submit("/galleries/bench/import/", ("photos.zip", file.getvalue()))
    while "can be enrolled" not in client.open(preview):
        time.sleep(0.5)
    client.submit(preview, wording="Research data")


def at_size(data: Path, times: int) -> dict[str, float]:
    """50 members, 200 meetings and 100,000 sightings, with members and sightings multiplied."""
    with common.scratch_site(data) as site:
        site.environment["PYTHONPATH"] = str(ROOT)
        roster, backup = site.data / "roster.csv", site.data / "site.backup"
        roster.write_text("id,name\n" + "".join(f"{n:05},Person {n}\n" for n in range(50 * times)))
        site.run("migrate")
        spent = {"import_people": common.seconds(lambda: site.run("import_people", roster, "--gallery", "bench"))}
        site.run("shell", "-c", f"from benchmarks.term import fill; fill(200, {100_000 * times})")
        client = Client(site)
        spent["serve, until it answers"] = common.seconds(lambda: site.serve() and client.open("/healthz"))
        time.sleep(5)
        for page in PAGES:
            spent[page] = sorted(common.seconds(partial(client.open, page)) for _ in range(3))[1]
        lfw = list(common.photos_of(data / "faces/lfw", slice(100 * times)).items())
        actions: dict[str, Callable[[], object]] = {
            "roster in the browser": lambda: client.submit(
                client.submit("/galleries/bench/import/", ("r.csv", roster.read_bytes()))
            ),
            "ZIP, a photo a member": lambda: import_zip(client, dict(lfw[::2])),
            "import_photos, a photo a member": lambda: common.enrol(
                site, {name: each[:1] for name, each in lfw[1::2]}, "automatic"
            ),
            "export_people": lambda: site.run("export_people", "--gallery", "bench"),
            "erasure in the browser": lambda: client.submit("/people/3/erase/"),
            "erase_person": lambda: site.run("erase_person", lfw[1][0], "--yes"),
            "backup": lambda: site.run("backup", backup),
            "restore": lambda: site.run("restore", backup, "--overwrite"),
        }
        spent |= {name: common.seconds(action) for name, action in actions.items()}
        return spent | {"web process, GB": psutil.Process(site.server.pid).memory_info().rss / 2**30}


def cpu_of_command(run: Callable[[], object]) -> float:
    before = os.times()
    run()
    return os.times().children_user + os.times().children_system - before.children_user - before.children_system


def report(what: str, seconds: float, baseline: float) -> None:
    print(
        f"{what}: {1000 * seconds:.1f} ms a photo against {baseline:.1f}, {baseline / seconds / 1000:.1f}x", flush=True
    )


def importing(data: Path, method: str) -> None:
    def cpu_to_enrol(people: dict[str, list[bytes]]) -> float:
        with common.scratch_site(data) as site:
            site.run("migrate")
            return cpu_of_command(partial(common.enrol, site, people, method))

    people = common.photos_of(data / "faces/gt")
    jpegs, start = [jpeg for each in people.values() for jpeg in each], cpu_to_enrol({"One": people[min(people)][:1]})
    spent, baseline = common.beside_baseline(data, jpegs[::3], partial(cpu_to_enrol, people))
    report(f"  import_photos until trained, after {start:.1f} s", (spent - start) / (len(jpegs) - 1), baseline)


def stills(data: Path, method: str) -> None:
    paths = sorted((data / "faces/gt").glob("*/1*.jpg")) + sorted((data / "faces/imm").glob("*/*.jpg"))
    jpegs = [path.read_bytes() for path in paths]
    with common.scratch_site(data) as site:
        site.environment["PYTHONPATH"] = str(ROOT)
        common.enrol(site, {name: each[:2] for name, each in common.photos_of(data / "faces/gt").items()}, method)
        identify = partial(site.run, "identify", "--gallery", "bench")
        start = cpu_of_command(partial(identify, paths[0]))
        spent, baseline = common.beside_baseline(data, jpegs, lambda: cpu_of_command(partial(identify, *paths)))
        report(f"{method}: identify, after {start:.1f} s", (spent - start) / (len(paths) - 1), baseline)
        client = Client(site.serve(workers=None))
        time.sleep(3)

        def post(photos: list[bytes]) -> float:
            before = common.cpu_seconds(common.family_of(site))
            for photo in photos:
                client.api("identify", photo)
            return common.cpu_seconds(common.family_of(site)) - before

        post(jpegs[:20])
        spent, baseline = common.beside_baseline(data, jpegs, partial(post, jpegs))
        report("  REST", spent / len(jpegs), baseline)
        site.run("shell", "-v0", "-c", "from benchmarks.term import train_on_invented_people as train; train(1000)")
        client.api("people", id="new", name="New")
        client.api("people/new/consent", state="given", wording="Research data")
        with site.camera("galleries/bench", cookie=f"sessionid={client.cookies['sessionid']}") as camera:
            client.api("people/new/photos", jpegs[-6])
            wait = common.seconds(lambda: camera.wait_for(common.decoded(jpegs[-5]), "person"))
        print(f"  one person added to 1,000 is named after {wait:.1f} s", flush=True)


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--parts", nargs="+", default=["stills", "training", "pages"])
    options = parser.parse_args()
    for method in common.LEARNED if "stills" in options.parts else ():
        stills(options.data, method)
        importing(options.data, method)
    if "training" in options.parts:
        with common.scratch_site(options.data) as site:
            site.environment["PYTHONPATH"] = str(ROOT)
            site.run("migrate")
            code = (
                "Gallery.objects.create(name='a'); from benchmarks import term; term.train_on_invented_people(10_000)"
            )
            print(site.run("shell", "-v0", "-c", code), flush=True)
    if "pages" in options.parts:
        usual, large = at_size(options.data, 1), at_size(options.data, 10)
        for name in usual:
            print(f"{name:48}{usual[name]:8.3f}{large[name]:8.3f}")


if __name__ == "__main__":
    main()
