import pytest
from support.mock_alerts import alert_server

from flavorwatch.daemon.alerts import Alerts
from flavorwatch.errors import UserError
from flavorwatch.processing.arrival import Arrival, Refusal


@pytest.fixture
def server():
    with alert_server() as running:
        yield running


def kinds(server):
    return [kind for kind, _ in server.alerts]


def test_a_problem_is_announced_once_across_restarts_and_once_as_it_ends(lab, server):
    for _ in range(2):
        alerts = Alerts(lab.writer.layout, [server.url])
        alerts.update({"folder": "The folder is lost."})
        alerts.update({"folder": "The folder is lost, in other words."})
    alerts.update({})
    alerts.update({})
    assert kinds(server) == ["failure", "success"]
    assert "Resolved: The folder is lost." in server.alerts[1][1]


def test_a_failed_qc_lasts_until_a_later_one_passes(lab, server):
    lab.calibrate()
    alerts = Alerts(lab.writer.layout, [server.url])
    lab.qc("bad", 20)
    alerts.update({})
    lab.inject("a")
    alerts.update({})
    assert kinds(server) == ["failure"]
    assert "bad.mzML" in server.alerts[0][1]
    lab.qc("good")
    alerts.update({})
    assert kinds(server) == ["failure", "success"]


def test_refused_files_share_a_message_and_one_recovers_when_it_is_read(lab, server):
    alerts, paths = Alerts(lab.writer.layout, [server.url]), [lab.write("a"), lab.write("b")]
    locked = [Arrival(path, None, None, lab.processing, Refusal("locked", True)) for path in paths]
    lab.writer.record(locked, "test", "")
    alerts.update({})
    lab.add(paths[0])
    alerts.update({})
    assert kinds(server) == ["failure", "success"]
    assert ["b.mzML" in message for _, message in server.alerts] == [True, False]


def test_an_alert_that_could_not_be_delivered_is_sent_later(lab, server, monkeypatch):
    monkeypatch.setattr("flavorwatch.daemon.alerts._RETRY_AFTER_S", 0)
    alerts, server.working = Alerts(lab.writer.layout, [server.url]), False
    with pytest.raises(OSError, match="delivered"):
        alerts.update({"disk": "The disk is low."})
    server.working = True
    alerts.update({"disk": "The disk is low."})
    assert kinds(server) == ["failure"]


def test_a_wrong_address_is_refused_without_showing_its_password(lab):
    with pytest.raises(UserError, match="Address 1") as error:
        Alerts(lab.writer.layout, ["nonsense://user:secret@127.0.0.1"])
    assert "secret" not in str(error.value)


def test_each_address_hears_once_whatever_another_does(lab, server, monkeypatch):
    monkeypatch.setattr("flavorwatch.daemon.alerts._RETRY_AFTER_S", 0)
    lab.calibrate()
    with alert_server() as failing:
        urls, failing.working = [failing.url, server.url], False
        alerts = Alerts(lab.writer.layout, urls)
        lab.qc("bad", 20)
        for restarted in False, False, True:
            alerts = Alerts(lab.writer.layout, urls) if restarted else alerts
            with pytest.raises(OSError, match="address 1 of"):
                alerts.update({})
        assert (kinds(server), kinds(failing)) == (["failure"], [])
        failing.working = True
        alerts = Alerts(lab.writer.layout, urls[::-1])
        alerts.update({})
        lab.qc("good")
        alerts.update({})
        assert kinds(server) == ["failure", "success"]
        assert failing.alerts == server.alerts


def test_an_address_that_waits_for_its_next_try_delays_no_other(lab, server):
    with alert_server() as failing:
        alerts, failing.working = Alerts(lab.writer.layout, [failing.url, server.url]), False
        for problems in {"disk": "The disk is low."}, {}:
            with pytest.raises(OSError, match="delivered"):
                alerts.update(problems)
    assert kinds(server) == ["failure", "success"]


def test_what_an_earlier_release_announced_is_not_repeated(lab, server):
    lab.writer.layout.alerts.write_text('[0, {"disk": "The disk is low."}]')
    alerts = Alerts(lab.writer.layout, [server.url])
    alerts.update({"disk": "The disk is low."})
    alerts.update({})
    assert kinds(server) == ["success"]
