"""The routes that Spring's and JAX-RS's annotations declare, in Java or Kotlin."""

from collections.abc import Iterator, Sequence

from margent_daemon.sources.code.facts import Route
from margent_daemon.sources.code.lexical.annotations import (
    Annotated,
    Annotation,
    Constants,
    joined_path,
    named,
)

_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_MAPPINGS = {f"{verb.title()}Mapping": verb for verb in _VERBS}
_CLIENTS = ("FeignClient", "RegisterRestClient")  # these call the routes that they declare


def routes_of(method: Annotated, constants: Constants) -> Iterator[Route]:
    def paths(annotations: Sequence[Annotation]) -> list[str]:
        values = (value for one in annotations for value in one.values("", "value", "path"))
        return [constants.text(value) for value in values] or [""]

    if named(method.around, *_CLIENTS):
        return
    outer = named(method.around, "RequestMapping", "Path")
    shared = [verb for one in outer for verb in one.words("method")]
    for annotation in method.own:
        if annotation.name in _MAPPINGS:
            verbs, own = [_MAPPINGS[annotation.name]], paths([annotation])
        elif annotation.name == "RequestMapping":
            verbs, own = [*annotation.words("method"), *shared] or ["ANY"], paths([annotation])
        elif annotation.name in _VERBS and not annotation.arguments:  # Retrofit's have some
            verbs, own = [annotation.name], paths(named(method.own, "Path"))
        else:
            continue
        for path in (joined_path(prefix, rest) for prefix in paths(outer) for rest in own):
            for verb in dict.fromkeys(verbs):
                yield Route(verb, path, annotation.line, method.name)
