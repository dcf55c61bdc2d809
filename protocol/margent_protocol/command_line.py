"""The one parser of `margent` command lines: a typer app built from the catalogue.

Parsing runs nothing. It gives an Invocation, which the daemon or the caller then carries out.
"""

import functools
import inspect
import operator
import os
from collections.abc import Callable, Sequence
from types import UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

import typer
from typer.core import TyperGroup

from margent_protocol import VERSION, completion
from margent_protocol.catalogue import OPERATIONS
from margent_protocol.declaration import AnyOperation, Field, description_of, fields_of
from margent_protocol.errors import InputError
from margent_protocol.synonyms import after_common_options, in_usual_spelling

PROGRAM = "margent"
_COMPLETING = "_MARGENT_COMPLETE"
_BARE = "(bare)"  # stands for `todo` itself among `todo done` and its kin
_FREE_TEXT = ("text", "topic", "reason")
_PLACEHOLDERS = {str: "TEXT", int: "N", float: "NUMBER", list[str]: "TEXT"}

_FAMILIES: dict[str, list[type[AnyOperation]]] = {}  # the verbs by their first word
for _op in OPERATIONS.values():
    _FAMILIES.setdefault(_op.declared.verb.split()[0], []).append(_op)

_Instance = Annotated[
    str | None,
    typer.Option("--instance", metavar="NAME", help="Use this instance for this call"),
]
_Json = Annotated[bool, typer.Option("--json", help="Print the result object")]


class Invocation(NamedTuple):
    op: type[AnyOperation]
    fields: dict[str, Any]
    instance: str | None
    as_json: bool


def parse(words: Sequence[str]) -> Invocation | int:
    """The invocation, or an exit status after printing help. Bad usage raises TyperException."""
    usual = in_usual_spelling(words)
    first = next(iter(usual[after_common_options(usual) :]), "")
    is_completing = _COMPLETING in os.environ  # then the words are in other variables
    app = _app(first if first in _FAMILIES and not is_completing else None)
    parsed: Invocation | int = app.main(usual, prog_name=PROGRAM, standalone_mode=False)
    return parsed


def fields_from(op: type[AnyOperation], arguments: Sequence[str]) -> dict[str, Any]:
    """Parses the words after a verb, and never prints. Bad usage raises InputError."""
    words = [*op.declared.verb.split(), *arguments]
    app = _app(words[0])
    try:
        with app.make_context(PROGRAM, words, help_option_names=[]) as context:
            parsed: Invocation = app.invoke(context)
    except typer.TyperException as error:
        raise InputError(f"{error.format_message()}\nExample: {op.declared.example}") from None
    if parsed.op is not op or parsed.instance is not None or parsed.as_json:
        raise InputError("--instance and --json are for the command line only")
    return parsed.fields


class _VerbGroup(TyperGroup):
    """A word that starts several verbs, and may be a verb itself."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        at = after_common_options(args)
        if at < len(args) and args[at] in self.commands:
            args = [args[at], *args[:at], *args[at + 1 :]]  # `todo --json done ID` is no new todo
        elif _BARE in self.commands and (args or not ctx.resilient_parsing):
            args = [_BARE, *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
        if _BARE in self.commands and incomplete.startswith("-"):
            return self.commands[_BARE].shell_complete(ctx, incomplete)
        return super().shell_complete(ctx, incomplete)

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        return ("" if name == _BARE else name), command, rest


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"{PROGRAM} {VERSION}")
        raise typer.Exit


def _root(
    instance: _Instance = None,
    as_json: _Json = False,
    version: Annotated[
        bool,
        typer.Option("--version", help="Print the version", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """A local long-term memory for coding agents."""


@functools.cache
def _app(only: str | None) -> Any:
    """Builds the app for the verbs that start with one word, which is quicker, or for all."""
    app = typer.Typer(
        callback=_root,
        context_settings={"help_option_names": ["--help", "-h"]},
        rich_markup_mode=None,  # help shows globs and brackets as they are
    )
    for word in [only] if only else _FAMILIES:
        family = _FAMILIES[word]
        if [op.declared.verb for op in family] == [word]:
            _add_verb(app, word, family[0], family)
            continue
        endings = [op.declared.verb.removeprefix(word).strip() for op in family]
        summary = " | ".join(ending or description_of(family[0])[0][:-1] for ending in endings)
        group = typer.Typer(cls=_VerbGroup, short_help=summary)
        for op, ending in zip(family, endings, strict=True):
            _add_verb(group, ending or _BARE, op, family)
        app.add_typer(group, name=word)
    command = typer.main.get_command(app)
    for parameter in command.params:
        if parameter.name == "install_completion":
            parameter.callback = functools.partial(
                completion.install, program=PROGRAM, variable=_COMPLETING
            )
    return command


def _add_verb(
    app: typer.Typer, name: str, op: type[AnyOperation], family: list[type[AnyOperation]]
) -> None:
    epilog = f"\b\nExample: {op.declared.example}"  # \b keeps the line from being wrapped
    if kin := [other.declared.verb for other in family if other is not op]:
        epilog += f"\n\nSee also: {', '.join(kin)}"
    paragraphs = description_of(op)
    app.command(
        name,
        help="\n\n".join(paragraphs),
        short_help=paragraphs[0],
        epilog=epilog,
        hidden=name == _BARE,
    )(_invoker(op))


def _invoker(op: type[AnyOperation]) -> Callable[..., Invocation]:
    """A function with the signature from which typer derives the verb."""
    names = {field.attribute: field.name for field in fields_of(op)}
    free_text = free_text_of(op)
    flagged = [field for field in fields_of(op) if field.flag is None and field.also]

    def invoke(ctx: typer.Context, instance: str | None, as_json: bool, **given: Any) -> Invocation:
        if free_text:
            words = given[free_text.attribute]
            given[free_text.attribute] = " ".join(words) if words else None
        for field in flagged:
            if (value := given.pop(f"{field.attribute}_flag")) is not None:
                given[field.attribute] = value
        before_verb = ctx.find_root().params
        return Invocation(
            op,
            {names[key]: value for key, value in given.items() if value is not None},
            before_verb["instance"] if instance is None else instance,
            as_json or before_verb["as_json"],
        )

    keyword = functools.partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    parameters = [
        keyword("ctx", annotation=typer.Context),
        *(
            keyword(
                field.attribute,
                annotation=_annotation(field, is_free_text=field == free_text),
                default=_default(field, is_free_text=field == free_text),
            )
            for field in fields_of(op)
        ),
        *(
            keyword(f"{field.attribute}_flag", annotation=_as_flag(field), default=None)
            for field in flagged
        ),
        keyword("instance", annotation=_Instance, default=None),
        keyword("as_json", annotation=_Json, default=False),
    ]
    invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return invoke


def free_text_of(op: type[AnyOperation]) -> Field | None:
    """The verb's only positional field, if it is prose, whose words need no quotes."""
    match [field for field in fields_of(op) if field.flag is None]:
        case [only] if only.name in _FREE_TEXT and without_limits(only.type) in (str, str | None):
            return only
    return None


def _default(field: Field, is_free_text: bool) -> Any:
    if field.required:
        return inspect.Parameter.empty
    return None if is_free_text else field.default


def _annotation(field: Field, is_free_text: bool) -> Any:
    plain = list[str] if is_free_text else without_limits(field.type)
    if field.flag is None:
        return Annotated[plain, typer.Argument(help=field.description, metavar=field.name.upper())]
    three_way = plain == bool | None
    flag = f"{field.flag}/--no-{field.flag[2:]}" if three_way else field.flag
    flags = [flag, field.also] if field.also else [flag]
    return _option(plain, flags, field.description)


def _as_flag(field: Field) -> Any:
    plain = without_limits(field.type) | None
    return _option(plain, [str(field.also)], f"The same as {field.name.upper()}")


def _option(plain: Any, flags: list[str], description: str) -> Any:
    given = get_args(plain)[0] if get_origin(plain) in (Union, UnionType) else plain
    if given == list[str]:
        description += "; may be repeated"
    metavar = _PLACEHOLDERS.get(given)
    return Annotated[
        plain, typer.Option(*flags, help=description, metavar=metavar, case_sensitive=False)
    ]


def without_limits(annotation: Any) -> Any:
    """Strips a type of its limits, which `catalogue.build` checks with the other fields."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return without_limits(inner[0])
    if origin in (Union, UnionType):
        return functools.reduce(operator.or_, map(without_limits, inner))
    return list[str] if origin is list else annotation
