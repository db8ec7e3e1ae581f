import pytest

from npi.model.evidence.hostlist import expand_hosts, stored_hosts


@pytest.mark.parametrize(
    "hostlist",
    [
        *("", "n1", " n1 ", "n2,n1,n2", "n1, n2", "n[8-12]", "n[08-12,3,003]", "n[0-10]", "n[098-101]"),
        *("n[1-3,2-5]", "h100-[01-02].lab,gpu7", "n0[1-3]", "n1[8-11]", "n[8190-8193]", "n[09998-10001]"),
        *("r[1-2]n[1-2]", "n[1-9/2]", "[1-3]", "n[1-2]0", "n[1-2]-ib0"),
    ],
)
def test_a_stored_host_list_names_the_hosts_that_clustershell_finds(hostlist):
    assert stored_hosts(hostlist) == tuple(sorted(expand_hosts(hostlist)))
