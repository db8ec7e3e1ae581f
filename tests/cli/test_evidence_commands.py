import json

import pytest

PROGRAM = """
id: atlas
start: 2027-03-01
timezone: Asia/Taipei
nodes: "n[01-64]"
product_groups: [{id: ads, signers: [ads-lead]}]
criteria:
  - {id: ads-throughput, phase: dvt, group: ads,
     rule: {kind: threshold, metric: tokens_per_s_per_gpu, at_least: 380}}
"""
ROW = '{"time": "2027-03-08T11:00:00Z", "metric": "tokens_per_s_per_gpu", "value": 391, "group": "ads"}\n'
BAD = '{"time": "2027-03-08T11:00:00Z", "check": "xid errors", "status": "great"}\n'
DCGM = json.dumps(
    {"DCGM GPU Diagnostic": {"test_categories": [{"category": "Hardware", "tests": [
        {"name": "GPU Memory", "results": [{"gpu_id": "0", "status": "Pass"}]}
    ]}]}}
)  # fmt: skip


@pytest.fixture
def add(npi, write, clock):
    assert npi("load", write("atlas.yaml", PROGRAM)).code == 0
    return lambda text, *options: npi("evidence", "add", "atlas", write("results", text), *options)


def batches(npi):
    return npi("evidence", "batches", "atlas", "--json").json


def test_one_run_meets_a_threshold_although_the_program_has_a_roster(npi, add):
    assert add(ROW).out.endswith("1 added as batch 1, 0 already known, 0 rejected.\n")
    assert npi("status", "atlas", "--json").json["criteria"][0]["state"] == "met"


def test_a_bad_line_is_reported_by_number_and_the_good_ones_are_kept(npi, add):
    run = add(ROW + BAD)
    assert run.code == 0
    assert 'results:2: "great" is not a status' in run.err
    assert [(each["added"], each["rejected"]) for each in batches(npi)] == [(1, 1)]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (ROW + BAD, ["--strict"], "is not a status"),
        (BAD, [], "is not a status"),
        (ROW.replace("2027", "2072"), [], "is in the future"),
        (DCGM, [], "--time"),
        (DCGM, ["--time", "2072-01-01"], "is in the future"),
        (DCGM, ["--time", "soon"], "is not a date"),
        (ROW, ["--node", "n[01-"], "is not a host list"),
        (ROW, ["--group", "adds"], 'Did you mean "ads"?'),
        ("Dear diary\n", [], "format"),
    ],
)
def test_bad_input_exits_with_2_and_stores_nothing(npi, add, text, options, cause):
    run = add(text, *options)
    assert (run.code, batches(npi)) == (2, [])
    assert cause in run.err


def test_a_file_that_is_refused_stops_no_other(npi, add, tmp_path, write):
    run = npi("evidence", "add", "atlas", tmp_path / "absent", write("good", ROW))
    assert (run.code, len(batches(npi))) == (2, 1)
    assert "absent: nothing was added" in run.err


def test_someone_with_no_role_may_not_add(npi, add):
    assert (add(ROW, "--as", "stranger").code, batches(npi)) == (1, [])


def test_options_supply_what_the_file_lacks_and_a_bare_time_is_the_programs(npi, add):
    given = {
        "node": "n01",
        "build": "fw=2",
        "workload": "w",
        "group": "ads",
        "run_by": "eng",
        "stack": "s",
        "gpus": 8,
    }
    options = [part for key, text in given.items() for part in (f"--{key.replace('_', '-')}", text)]
    assert add(DCGM, "--time", "2027-03-08T09:00", *options).code == 0
    record = npi("evidence", "records", "atlas", "--node", "n01", "--json").json[0]
    assert record.items() >= (given | {"time": "2027-03-08T01:00:00+00:00", "batch": 1}).items()


def test_parse_gives_null_for_what_the_file_lacks_and_needs_no_store(npi, write, tmp_path):
    first = npi("evidence", "parse", write("diag.json", DCGM), "--json").json[0]
    assert (
        first.items() >= {"time": None, "status": "pass", "metric": None, "value": None, "node": None}.items()
    )
    timed = npi(
        "evidence", "parse", tmp_path / "diag.json", "--json", "--time", "2027-03-08", "--node", "n1"
    ).json
    assert (timed[0]["time"], timed[0]["node"]) == ("2027-03-08T00:00:00+00:00", "n1")
    assert not (tmp_path / "npi.db").exists()


def test_a_long_table_says_how_much_it_leaves_out(npi, write):
    assert "the first 200 of 201 results" in npi("evidence", "parse", write("many", ROW * 201)).out


def test_a_large_file_shows_its_progress_on_standard_error(add):
    run = add(ROW.replace("}", f', "message": "{"x" * 3000}"}}') * 1000)
    assert "1,000 results" in run.err
    assert "100%" in run.err
    assert len(run.out.splitlines()) == 1


def test_the_listings_lead_from_a_criterion_to_the_line_of_its_file(npi, add):
    add(ROW + ROW.replace('"ads"', '"feed"'))
    records = npi("evidence", "records", "atlas", "ads-throughput").out
    assert "results:1" in records
    assert "not for the group ads" in records
    assert "ads-throughput" in npi("evidence", "names", "atlas").out
    assert "operator" in npi("evidence", "batches", "atlas").out
    assert npi("evidence", "records", "atlas").code == 2
