"""Inputs that once broke a parser, with the right results."""

import pytest

from margent_client.hosts import yaml_file
from margent_daemon.sources.code import parser


def test_half_a_character_in_a_python_string_costs_no_definition():
    source = "app = Flask()\n@app.get('/a\\ud800')\ndef f(): ...\n"
    [parse] = parser.parse_all([("a.py", source)])
    assert "f" in parse.defined.split()
    assert [route.path for route in parser.decode_facts(parse.facts).routes] == ["/a?"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0", "not a YAML mapping"),
        ("mcpServers: false", "not a list of servers"),
        ("a: !!int", "does not fit its tag"),
        ("a: !!bool maybe", "does not fit its tag"),
    ],
)
def test_a_hosts_yaml_with_an_odd_value_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        yaml_file.parse(text)
