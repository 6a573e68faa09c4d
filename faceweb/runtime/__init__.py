"""The server, the worker and the scheduler, certificates, the database and heartbeats."""
