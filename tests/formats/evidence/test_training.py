import pytest

from npi.model.diagnostics import InputError
from tests.formats.evidence.reading import read
from tests.formats.evidence.samples import (
    MEGATRON,
    MONDAY_TEN,
    NEMO,
    TITAN_START,
    TORCHTITAN,
    mlperf_log,
    titan,
    titan_steps,
)

SPEED = "tokens_per_s_per_gpu"
CRASH = "[rank3]:Traceback (most recent call last):\n"
ITERATION = (
    " iteration 7/ 90 | elapsed time per iteration (ms): 1500.0/1600.0 | lm loss: 7.1 |"
    " compute per GPU (TFLOP/s/GPU): 410.5 (avg 402.1) | tokens per GPU (tokens/s/GPU): 900.0/850.0 |\n"
)


def test_throughput_is_the_median_without_the_first_step():
    got = read(TORCHTITAN)
    speed = got.one(SPEED)
    assert (speed.value, speed.status, speed.gpus, speed.time.second) == (1250, None, 8, 9)
    assert (got.values("mfu"), got.statuses("training run")) == ([41], ["pass"])


def test_a_step_that_several_ranks_print_counts_once():
    echoed = "".join(line + line.replace("rank0", "rank1") for line in TORCHTITAN.splitlines(keepends=True))
    assert read(echoed).content == read(TORCHTITAN).content


@pytest.mark.parametrize(
    ("log", "status"),
    [
        (TITAN_START + titan_steps(90, 1200), "error"),
        (titan_steps(90, 1200) + CRASH, "fail"),
        (TITAN_START + CRASH, "fail"),
        (titan_steps(90, 1200) + "slurmstepd: error: Detected 1 oom_kill event in StepId=7.0\n", "fail"),
        (titan_steps(90, 1200) + "mpirun noticed that process rank 3 exited on signal 9\n", "fail"),
        (ITERATION + "[exiting program after receiving SIGTERM.] datetime: 2027-03-08 10:00:00\n", "fail"),
        (ITERATION.replace("lm loss: 7.1", "lm_loss: NAN"), "fail"),
        (titan_steps(90, 1200, loss="nan") + titan("Training completed"), "fail"),
        (MEGATRON.replace("nan iterations: 0", "nan iterations: 1"), "fail"),
    ],
)
def test_a_run_that_was_cut_off_crashed_or_diverged_has_no_sound_figure(log, status):
    got = read(log)
    assert (got.statuses("training run"), got.statuses(SPEED), got.green) == ([status], [status], [])


def test_a_running_average_beside_a_figure_is_left_out():
    got = read(ITERATION)
    assert [got.one(name).value for name in ("step_time", "tflops_per_gpu", SPEED)] == [1.5, 410.5, 900]


def test_a_planned_stop_is_an_end():
    assert read(ITERATION + "[exiting program after 240.2 minutes]\n").statuses("training run") == ["pass"]


def test_an_excerpt_measures_throughput_but_is_not_a_finished_run():
    got = read(titan_steps(90, 1200))
    assert (got.statuses("training run"), got.statuses(SPEED)) == (["error"], [None])


def test_a_failure_after_the_last_step_is_not_a_pass():
    run = read(TORCHTITAN + CRASH).one("training run")
    assert (run.status, "inconclusive" in run.labels) == ("warn", True)


def test_a_traceback_that_training_outlives_is_harmless():
    assert read(TORCHTITAN.replace(TITAN_START, TITAN_START + CRASH)).statuses("training run") == ["pass"]


def test_a_restart_is_another_run():
    assert read(TITAN_START + titan_steps(9, 8) + CRASH + TORCHTITAN).statuses("training run") == [
        "fail",
        "pass",
    ]


def test_the_warm_up_step_alone_is_no_measurement():
    assert read(titan_steps(90)).named(SPEED) == []


def test_a_line_cut_inside_its_throughput_is_reported():
    got = read(titan_steps(90, 1200) + titan("step:  3  loss: 2.5  tps: 1,2"))
    assert (got.bad_lines, got.values(SPEED)) == ([3], [1200])


def test_megatrons_throughput_comes_from_batch_length_and_gpus():
    assert read(MEGATRON).values(SPEED) == [16 * 1000 / 2 / 8]
    no_size = MEGATRON.replace("world_size", "other")
    assert read(no_size, gpus=4).values(SPEED) == [16 * 1000 / 2 / 4]
    assert (read(no_size).named(SPEED), "--gpus" in read(no_size).said) == ([], True)


def test_mlperf_time_to_train_runs_from_start_to_stop():
    result = read(mlperf_log()).one("time_to_train")
    assert (result.value, result.status, result.workload) == (1500, None, "llama2_70b_lora")
    assert result.time.timestamp() == MONDAY_TEN


@pytest.mark.parametrize(("outcome", "status"), [("aborted", "fail"), (None, "error")])
def test_an_mlperf_run_that_did_not_succeed_has_no_sound_time(outcome, status):
    got = read(mlperf_log(outcome))
    assert (got.statuses("time_to_train"), got.green) == ([status], [])


def test_each_mlperf_run_in_a_file_is_judged_alone():
    log = (
        mlperf_log(None, MONDAY_TEN - 9000) + mlperf_log("success", MONDAY_TEN - 6000) + mlperf_log("aborted")
    )
    got = read(log)
    assert got.statuses("mlperf run") == ["error", "pass", "fail"]
    assert {each.labels.get("benchmark") for each in got.results} == {"llama2_70b_lora"}


def test_the_gpu_count_comes_from_either_form_of_the_device_mesh():
    mesh = titan("Building device mesh with parallelism: pp=2, dp_replicate=1, dp_shard=8, cp=1, tp=4, ep=8")
    assert read(mesh + titan_steps(90, 1200)).one(SPEED).gpus == 64


def test_a_log_of_mlperf_inference_is_refused_by_name():
    with pytest.raises(InputError, match="MLPerf Inference"):
        read(':::MLLOG {"key": "loadgen_version", "value": "4.1", "time_ms": 0.004}\n')


def megatron(*cells):
    """A whole run, from what each step prints between its time and its counts, and its skipped steps."""
    return "".join(
        f" iteration {n}/ {len(cells)} | elapsed time per iteration (ms): 900.0 | {text} loss scale: 1.0 |"
        f" number of skipped iterations: {skips} | number of nan iterations: 0 |\n"
        for n, (text, skips) in enumerate(cells, 1)
    )


GOOD, SKIPPED = ("lm loss: 4.0 | grad norm: 0.7 |", 0), ("", 1)


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ((GOOD, ("grad norm: nan |", 0)), "fail"),
        ((GOOD, ("lm loss: 4.0 | grad norm: inf |", 0)), "fail"),
        ((GOOD, ("load_balancing_loss: 1.0 |", 0)), "fail"),
        ((SKIPPED, SKIPPED), "fail"),
        ((GOOD, SKIPPED, SKIPPED, SKIPPED), "fail"),
        ((SKIPPED, SKIPPED, SKIPPED, GOOD), "pass"),
        ((GOOD, GOOD, ("grad norm: inf |", 1)), "pass"),
        ((GOOD, ("total loss: 3.0 |", 0)), "pass"),
    ],
)
def test_megatron_leaves_out_a_loss_that_is_not_a_number(steps, status):
    got = read(megatron(*steps))
    assert (got.statuses("training run"), bool(got.green)) == ([status], status == "pass")


def test_an_excerpt_of_skipped_steps_has_no_sound_figure():
    assert read(megatron(SKIPPED, SKIPPED).replace("/ 2", "/ 90")).green == []


def test_nemo_gives_its_figures():
    got = read(NEMO)
    names = (SPEED, "tflops_per_gpu", "step_time", "samples_per_s", "loss")
    assert [got.one(name).value for name in names] == [12500, 610.5, 4, 8, 2.7]
    assert (got.one("training run").status, got.one("training run").gpus) == ("pass", 16)


def bar(step, loss):
    return f"\rEpoch 0: : 99%|#| [00:30<00:01, reduced_train_loss={loss}, global_step={step}, val_loss=2.0]"


@pytest.mark.parametrize(
    ("last_words", "status"),
    [
        ("`Trainer.fit` stopped: `max_steps=3` reached.", "pass"),
        ("[rank: 1] Monitored metric val_loss did not improve in the last 5 records.", "pass"),
        ("Monitored metric val_loss = nan is not finite. Signaling Trainer to stop.", "error"),
        ("srun: error: n01: task 0: Killed", "fail"),
    ],
)
def test_a_message_on_the_line_of_nemos_bar_counts(last_words, status):
    log = bar("1.000", 3) + bar("2.000", 2) + f"{last_words}\n" + bar("2.000", 2) + "\n"
    assert read(log.encode()).statuses("training run") == [status]


@pytest.mark.parametrize(("last", "status", "losses"), [(1, "pass", [3, 2, 1]), ("nan.0", "fail", [3, 2])])
def test_steps_that_nemos_bar_rounds_to_one_number_all_count(last, status, losses):
    bars = "".join(2 * bar("2e+3", loss) for loss in (3, 2, last))
    got = read(f"{bars}\n`Trainer.fit` stopped: `max_steps=2000` reached.\n".encode())
    assert (got.statuses("training run"), got.values("step_loss")) == ([status], losses)
    assert "log_tokens_per_sec" in got.said


def test_nemos_progress_bar_gives_its_figures():
    bars = "".join(
        f"Epoch 0: :  {n}%|#  | {n}/100 [00:30<04:30, v_num=0, reduced_train_loss=5.{n}, global_step={n}.000,"
        f" consumed_samples=64.00, train_step_timing in s=2.{n}00]\r"
        for n in range(4)
    )
    got = read(bars + "\n`Trainer.fit` stopped: `max_steps=4` reached.\n")
    assert (got.statuses("training run"), got.values("step_time"), got.values("loss")) == (
        ["pass"],
        [2.2],
        [5.3],
    )


@pytest.mark.parametrize(
    "log", [NEMO.replace("loss: 2.7", "loss: nan"), NEMO.replace("| global_step: 2", "")]
)
def test_nemo_with_a_last_loss_that_is_nan_or_damaged_is_not_green(log):
    assert read(log).green == []


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("[rank1]:W0308 10:00:00.100000 77 torch/_dynamo/x.py:9] Traceback (most recent call last):", "pass"),
        ("[NeMo W 2027-03-08 10:00:00 x:1] RuntimeError: no flash attention", "pass"),
        ("W0308 10:00:00.100000 77 torch/x.py:9] Received 15 death signal, shutting down", "warn"),
    ],
)
def test_a_traceback_inside_a_warning_is_no_crash(line, status):
    assert read(f"{NEMO}{line}\n").statuses("training run") == [status]


def test_nemo_cut_off_anywhere_before_its_end_is_never_green():
    for length in range(NEMO.index(" | lr") + 2, NEMO.index(" stopped"), 5):
        assert read(NEMO[:length]).green == []
