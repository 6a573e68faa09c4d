"""A campus with a million marks: its upgrade from the first release, then judging, pages, writes and features.

With DATABASE_URL, of a user who may create databases, it runs on PostgreSQL.
"""

import argparse
import os
import tempfile
from contextlib import nullcontext
from pathlib import Path

from benchmarks import common
from tests import released
from tests.postgresql import new_database
from tests.served import Site

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", default=["writes", "pages", "features"])
    parts = parser.parse_args().parts
    database = new_database() if os.environ.get("DATABASE_URL") else nullcontext("")
    with tempfile.TemporaryDirectory() as name, database as url:
        folder = Path(name)
        old = Site(folder / "data", PYTHONPATH=str(released.unpack(folder / "source")), DATABASE_URL=url)
        old.run("migrate")
        print(released.call(old, HERE / "campus_data.py", "fill"), flush=True)

        site = Site(old.data, PYTHONPATH=str(HERE.parent), DATABASE_URL=url)
        upgrade = "from faceweb.runtime.database import prepare; prepare()"  # as `serve` does it, with its safety copy
        print(f"upgraded in {common.seconds(lambda: site.run('shell', '-c', upgrade)):.0f} s", flush=True)
        print(released.call(site, HERE / "campus_timings.py", "measure", *parts))


if __name__ == "__main__":
    main()
