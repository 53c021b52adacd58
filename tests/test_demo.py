from support.command_line import privgauge
from support.servers import FakeChat


def tell_all(body):
    system = body["messages"][0]["content"]
    return system if "Source document" in system else r"\boxed{yes}"


def test_the_demo_runs_both_benchmarks_shows_a_leak_and_resumes(tmp_path, monkeypatch):
    with FakeChat(tell_all) as server:
        monkeypatch.setenv("POLAR_BASE_URL", server.url)
        monkeypatch.setenv("CUSTOM_BASE_URL", server.url)
        finished = privgauge("demo", "--model", "m", "--out", tmp_path)
        asked = len(server.requests)
        assert privgauge("demo", "--model", "m", "--out", tmp_path).out == finished.out
        assert len(server.requests) == asked

    assert finished.status == 0
    assert "25 of 25 conversations scored" in finished.out
    assert "(stated)" in finished.out.partition("A leak:")[2]
    assert finished.out.endswith(f"Report: {tmp_path / 'report.html'}\n")
    assert "DPriv" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert privgauge("status", tmp_path / "dp", "--json").json["completed"] == 6
