from watchdog.events import FileClosedEvent

from flavorwatch.daemon.inbox import Inbox
from flavorwatch.daemon.share import Share
from flavorwatch.processing.intake import Urgency


def test_a_run_goes_ahead_of_an_archive_that_was_copied_in(tmp_path, monkeypatch):
    offers, now_s = {}, [100.0]
    monkeypatch.setattr("flavorwatch.daemon.inbox.time.monotonic", lambda: now_s[0])
    inbox = Inbox(Share(tmp_path), 1, lambda *_: False, offers.__setitem__)
    for number in range(100):
        now_s[0] += 0.05
        inbox.dispatch(FileClosedEvent(str(tmp_path / f"old{number}.mzML")))
    now_s[0] += 3
    inbox.dispatch(FileClosedEvent(str(tmp_path / "new.mzML")))
    assert list(offers.values()).count(Urgency.BACKLOG) == 90
    assert offers[tmp_path / "new.mzML"] is Urgency.NEW
