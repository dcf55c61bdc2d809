"""YAML as text, and lists and mappings of text. Nothing becomes a number or a date."""

from typing import Any

from margent_protocol import yaml_limits


def loads(text: str) -> Any:
    """Parses YAML into text, lists and mappings. Raises ValueError with the cause."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        yaml_limits.check(YAML(typ="base", pure=True).parse(text))
        loader = YAML(typ="base", pure=True)
        loader.allow_duplicate_keys = True
        return loader.load(text)
    except (YAMLError, OverflowError) as error:  # of "\UFFFFFFFF"
        raise ValueError(str(error)) from None
