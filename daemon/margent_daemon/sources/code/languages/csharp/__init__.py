"""C#: a type is found by the namespace that its file declares."""

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.language import Language
from margent_daemon.sources.code.languages.csharp.namespaces import Namespaces, is_test, tests_for


def _parse(text: str, _suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.csharp.reader import CSharpReader

    return CSharpReader().read(text)


LANGUAGE = Language(
    "csharp", "csharp", (".cs",), ("*.csproj",), _parse, Namespaces, is_test, tests_for
)
