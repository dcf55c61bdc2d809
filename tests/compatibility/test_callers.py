import pytest

from compatibility import commits


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    if reason := commits.why_missing(commits.RELEASE):
        pytest.skip(reason)
    return commits.install(commits.RELEASE, tmp_path_factory.mktemp("released"))


@pytest.mark.parametrize("role", ["callers", "daemon"])
def test_the_last_release_works_with_this_one(machine, released, role):
    commits.check_callers(machine, **{role: released})
