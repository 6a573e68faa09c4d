"""Scratch databases on the server of DATABASE_URL. Benchmarks use them too, so this needs no Django."""

import os
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg


@contextmanager
def new_database(template="template1"):
    server, name = os.environ["DATABASE_URL"], f"site_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        yield urlsplit(server)._replace(path=name).geturl()
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
