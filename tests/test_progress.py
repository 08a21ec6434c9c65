import io
import time

from rcm.progress import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shows(screen, text):
    start, deadline = len(screen.getvalue()), time.monotonic() + 20
    while text not in screen.getvalue()[start:] and time.monotonic() < deadline:
        time.sleep(0.01)
    return text in screen.getvalue()[start:]


def test_an_inner_step_borrows_the_spinner_and_gives_it_back(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", screen := Terminal())
    with progress("Outer") as say:
        say("Mining [red]")
        with progress("Inner"):
            assert shows(screen, "Inner")
        assert shows(screen, "Mining [red]")


def test_a_pipe_gets_no_progress(capsys):
    with progress("Mining") as say:
        say("More")
    assert capsys.readouterr() == ("", "")
