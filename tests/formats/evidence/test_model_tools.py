"""vLLM's benchmark and Hugging Face's Trainer."""

import json

from tests.formats.evidence import tool_samples as tools
from tests.formats.evidence.reading import read, said
from tests.formats.evidence.tool_samples import TOOL_SAMPLES


def test_an_older_serving_benchmark_is_held_to_the_requests_that_it_sent():
    older = tools.SERVING.replace("Failed requests:", "Total input tokens:")
    bar = older.replace("====", "100%|###| 250/250 [00:10<00:00, 20it/s]\n====", 1)
    runs = f"Namespace(num_prompts=200)\n{older}Namespace(num_prompts=250)\n{older}{bar}{older}"
    assert read(runs).statuses("serving benchmark") == ["pass", "fail", "fail", "pass"]
    dead = "Starting initial single prompt test run...\nValueError: Initial test run failed - no server\n"
    assert read(dead + dead[:43] + older).statuses("serving benchmark") == ["fail", "pass"]
    assert read(dead).one("serving benchmark").labels == {}


def test_each_load_of_a_serving_benchmark_is_a_test_of_its_own():
    sweep = read(tools.SERVING + tools.SERVING.replace("64", "None").replace("inf", "2.5"))
    assert [each.labels for each in sweep.named("serving_output_throughput")] == [
        {"concurrency": "64", "rate": "unlimited"},
        {"concurrency": "unlimited", "rate": "2.5"},
    ]
    assert read(TOOL_SAMPLES["vLLM benchmark JSON"]).results[0].labels == sweep.results[0].labels


def test_the_trainers_ways_of_printing_one_run_give_the_same():
    *steps, summary = tools.TRAINER.splitlines(keepends=True)
    rows = sorted((tools.TRAINER_HISTORY[-1] | {"train_runtime": "0:01:00.00"}).items())
    table = "***** train metrics *****\n" + "".join(f"  {name:25} = {value}\n" for name, value in rows)
    quoted = "".join(f"{ {name: str(n) for name, n in each.items()} }\n" for each in tools.TRAINER_HISTORY)
    barred = "".join(f" 50%|#  | 1/2 [00:01<00:01]\r     \r{line}" for line in [*steps, summary])
    two_nodes = "".join(f"0: {line}1: {line}" for line in [*steps, summary])
    repeated = f"{tools.TRAINER}TrainOutput(global_step=30, metrics={summary.strip()})\n{table}"
    for text in (quoted, barred, two_nodes, repeated):
        assert said(read(text.encode())) == said(read(tools.TRAINER))
    assert read("".join(steps) + table).values("samples_per_s") == [32]


def test_the_trainer_is_judged_run_by_run_and_may_overflow_once():
    cut = tools.TRAINER[: tools.TRAINER.index("{'train_")]
    overflowed = tools.TRAINER.replace("0.75", "inf")
    assert read(tools.TRAINER + cut + overflowed).statuses("training run") == ["pass", "error", "pass"]
    assert read(overflowed.replace("1.5,", "inf,").replace("1.25", "nan")).statuses("training run") == [
        "fail"
    ]
    for step, status in ((20, "error"), (30, "pass")):
        checkpoint = {"global_step": step, "max_steps": 30, "log_history": tools.TRAINER_HISTORY[:2]}
        assert read(json.dumps(checkpoint)).statuses("training run") == [status]


def test_the_trainers_count_of_all_tokens_is_divided_among_the_gpus():
    counted = tools.TRAINER.replace("'train_loss'", "'num_input_tokens_seen': 96000, 'train_loss'")
    assert read(counted, gpus=8).values("tokens_per_s_per_gpu") == [96000 / 60 / 8]
    assert read(counted).values("tokens_per_s_per_gpu") == [] and "--gpus" in read(counted).said
    resumed = read(f"Continuing training from global step 20\n{tools.TRAINER}")
    assert [each.metric for each in resumed.results] == [None, "loss"]


def test_the_trainer_fails_on_a_named_data_sets_loss_of_nan():
    for loss, status in (("nan", "fail"), ("1.5", "pass")):
        log = tools.TRAINER.replace("{'train_", f"{{'eval_code_loss': {loss}}}\n{{'train_")
        assert read(log).statuses("training run") == [status]
