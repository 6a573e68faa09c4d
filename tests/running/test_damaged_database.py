def test_a_command_on_a_damaged_database_ends_in_a_sentence(site):
    (site.data / "faceweb.sqlite3").write_bytes(b"damage" * 2000)
    done = site.attempt("beat")
    assert (done.returncode, done.stderr) == (1, "CommandError: The database cannot be used: file is not a database\n")
