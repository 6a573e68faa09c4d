"""The features that look at stored or uploaded photos: approval, a photo of the room, and taps.

Also what a sighting and a check-in cost to store, on SQLite.
"""

from pathlib import Path

from benchmarks import common

MEMBERS, ENROLLED = 40, 2  # photos each


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--methods", nargs="+", default=common.LEARNED)
    options = parser.parse_args()
    folder = options.data / "faces/gt"
    people = {name: each[:ENROLLED] for name, each in common.photos_of(folder, slice(MEMBERS)).items()}
    for method in options.methods:
        with common.scratch_site(options.data) as site:
            site.environment["PYTHONPATH"] = str(Path(__file__).parents[1])
            common.enrol(site, people, method)
            code = f"from benchmarks.photo_timings import measure; measure({str(folder)!r}, {ENROLLED})"
            print(method, site.run("shell", "-v0", "-c", code), sep="\n", flush=True)


if __name__ == "__main__":
    main()
