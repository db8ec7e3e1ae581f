from npi.services.evidence.sync import source_health
from tests.dashboard.reading import text_of
from tests.support.people import ATLAS, add_result, load_program, result_line


def labelled(inputs, label):
    return next(each for each in inputs if each.label == label)


def add(app, name, path):
    labelled(app.text_input, "Name").set_value(name)
    labelled(app.text_input, "Path").set_value(path)
    labelled(app.button, "Add the source").click().run()


def test_a_tpm_adds_syncs_and_removes_a_source(open_page, demo, write, monkeypatch):
    load_program(demo.store)
    results = write("cluster/r.jsonl", result_line())
    monkeypatch.delenv("NPI_SOURCE_FOLDERS", raising=False)
    app = open_page("criteria", program="atlas", view="sources", **{"as": "tpm"})
    assert "evidence token" in text_of(app)
    add(app, "health", "cluster/r.jsonl")
    assert "not a full path" in app.error[0].value
    add(app, "health", str(results))
    assert "Never synced" in text_of(app)
    labelled(app.button, "Sync now").click().run()
    assert "Failing" in text_of(app) and "NPI_SOURCE_FOLDERS" in text_of(app)
    monkeypatch.setenv("NPI_SOURCE_FOLDERS", str(results.parent))
    labelled(app.button, "Sync now").click().run()
    assert "Synced" in text_of(app) and "1 added" in app.success[0].value
    labelled(app.selectbox, "Source").set_value("health")
    labelled(app.button, "Remove the source").click().run()
    assert source_health(demo.operator_context(), "atlas") == []


def test_a_viewer_sees_the_sources_and_can_change_nothing(open_page, demo):
    load_program(demo.store, ATLAS + "sources: [{id: jobs, kind: sacct, partition: pilot}]")
    app = open_page("criteria", program="atlas", view="sources", **{"as": "viewer"})
    assert "Slurm jobs: partition pilot" in text_of(app)
    assert list(app.main.button) == []


def test_a_prometheus_source_is_saved_as_typed(open_page, demo):
    load_program(demo.store)
    app = open_page("criteria", program="atlas", view="sources", **{"as": "tpm"})
    labelled(app.radio, "Kind").set_value("prometheus").run()
    typed = {"Name": "heat", "Server": "http://127.0.0.1:9090/", "Query": 'heat{gpu="0"}', "Step": "30s"}
    for label, text in typed.items():
        labelled(app.text_input, label).set_value(text)
    labelled(app.button, "Add the source").click().run()
    ((source, _),) = source_health(demo.operator_context(), "atlas")
    assert (source.target, source.step.seconds) == ('heat{gpu="0"} at http://127.0.0.1:9090', 30)


def test_a_tracker_is_added_and_a_failed_criterion_then_links_to_its_form(open_page, demo):
    load_program(demo.store)
    add_result(demo.store, "fail")
    app = open_page("criteria", program="atlas", view="sources", **{"as": "tpm"})
    labelled(app.radio, "Kind").set_value("github").run()
    for label, text in {"Name": "bugs", "Repository": "example/firmware", "Label": "bug"}.items():
        labelled(app.text_input, label).set_value(text)
    labelled(app.button, "Add the source").click().run()
    assert "GitHub Issues: bugs of example/firmware" in text_of(app)
    app = open_page("criteria", program="atlas", criterion="xid-clean", **{"as": "viewer"})
    (link,) = (each.proto for each in app.get("link_button"))
    assert link.label == "File a bug in GitHub"
    assert link.url.startswith("https://github.com/example/firmware/issues/new?title=Failed%3A%20xid-clean")
