"""Timing pages and actions inside `faceweb shell`, with no web server."""

import statistics
import time
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db import connection, transaction
from django.test import Client

from faceweb.accounts.models import Role, User


def timed(label: str, action: Callable[[], object], runs: int = 1, prepare: Callable[[], object] = list) -> None:
    """Print the medians of the time that passed and of this process's CPU. What the action writes is rolled back."""
    passed, used, queries = [], [], 0

    def count(execute: Callable[..., object], *arguments: object) -> object:
        nonlocal queries
        queries += 1
        return execute(*arguments)

    for _ in range(runs):
        with transaction.atomic():
            prepare()
            started, cpu = time.perf_counter(), time.process_time()
            with connection.execute_wrapper(count):
                action()
            passed.append(time.perf_counter() - started)
            used.append(time.process_time() - cpu)
            transaction.set_rollback(True)
    wall, cpu = (1000 * statistics.median(each) for each in (passed, used))
    print(f"{label:84}{wall:8.0f} ms{cpu:8.0f} ms of CPU{queries // runs:7} queries", flush=True)


def account(role: Role) -> User:
    user = User.objects.filter(username=role.value).first() or User(username=role.value)
    user.role = role
    user.save()
    return user


def browser(user: User) -> Client:
    client = Client(SERVER_NAME="localhost")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def fetch(client: Client, path: str) -> None:
    response: Any = client.get(path)
    assert response.status_code == 200, (path, response.status_code)
    for _ in response.streaming_content if response.streaming else ():
        pass


def submit(client: Client, path: str, fields: Any = None, expected: int = 302) -> Any:
    """A refusal is quick, so it must not pass for the action."""
    response: Any = client.post(path, fields)
    complaints = [str(each) for each in messages.get_messages(response.wsgi_request) if each.level >= messages.WARNING]
    assert (response.status_code, complaints) == (expected, []), (path, response.status_code, complaints)
    client.cookies.pop("messages", None)
    return response
