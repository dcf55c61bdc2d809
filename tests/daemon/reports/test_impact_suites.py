import pytest

from margent_daemon.reports.impact.suites import holds_tests


@pytest.mark.parametrize(
    ("file", "tests", "helper"),
    [
        ("test_a.py", "async def test_it(): ...", "@pytest.fixture\ndef client(): ..."),
        ("test_a.py", "class OnDisk(Mixin, SharedTests): ...", "class Builder: ..."),
        ("a_test.go", "func (s *Suite) TestIt(c *C) {}", "func TestMain(m *testing.M) {}"),
        ("tests/a.rs", "#[tokio::test]\nasync fn it() {}", "pub fn set_up() {}"),
        ("src/test/A.java", "class A { @ParameterizedTest void a() {} }", "class TestData {}"),
        ("src/test/A.kt", "class A : StringSpec({})", "object TestData"),
        ("Tests/A.cs", "class A { [Theory, Slow] void B() {} }", "class TestData {}"),
        ("tests/a.cc", "TEST_F(Money, Rounds) {}", "int helper(void) {}"),
    ],
)
def test_a_file_of_tests_is_told_from_a_helper(file, tests, helper):
    assert holds_tests(None, file, tests)
    assert not holds_tests(None, file, helper)
