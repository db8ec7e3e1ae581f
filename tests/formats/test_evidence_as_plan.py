import pytest

from tests.formats.evidence.samples import KERNEL_LOG, SAMPLES
from tests.formats.plans.reading import errors


@pytest.mark.parametrize("name", SAMPLES)
def test_evidence_given_as_a_plan_names_its_format_and_the_right_command(name):
    (found,) = errors(SAMPLES[name])
    assert f"({name})" in found.message
    assert "npi evidence add" in found.remedy


def test_a_bare_comment_sign_does_not_make_a_log_a_table():
    (found,) = errors(b"#\n" + SAMPLES["nccl-tests"])
    assert "(nccl-tests)" in found.message


@pytest.mark.parametrize(
    "plan",
    ["Task,Check,Status,Length\na,boot,pass,2", f'Task,Notes\na,"{KERNEL_LOG}"'],
    ids=["status", "log"],
)
def test_a_plan_that_resembles_evidence_is_still_told_what_it_lacks(plan):
    assert "missing-column" in [found.code for found in errors(plan)]
