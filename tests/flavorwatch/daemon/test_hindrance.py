import time

from filelock import Timeout
from support.mock_alerts import alert_server

from flavorwatch.daemon.background import BackgroundTasks
from flavorwatch.daemon.hindrance import Hindrance
from flavorwatch.ledger.heartbeat import Heartbeat
from flavorwatch.settings import Settings


def test_a_held_ledger_is_announced_only_after_ten_minutes(lab):
    hindrance, sent = Hindrance(), []
    with alert_server() as server:
        tasks = BackgroundTasks(lab.writer.layout, Settings(alerts=[server.url]))
        for now_s in 0, 15, 599, 600:
            hindrance.note(Timeout("write"), now_s)
            tasks.heartbeat = Heartbeat(time.time(), True, 1, "runs", problems=hindrance.problems)
            assert "new runs wait" in " ".join(hindrance.problems.values())
            tasks._background["sending of alerts"]()
            sent.append(len(server.alerts))
    assert sent == [0, 0, 0, 1]


def test_any_other_failure_is_an_alarm_at_once_and_until_a_write_succeeds():
    hindrance = Hindrance()
    hindrance.note(OSError("No space left"), 0)
    assert "Its disk is full" in hindrance.problems["ledger"]
    hindrance.note(Timeout("write"), 1)
    assert list(hindrance.problems) == ["ledger"]
