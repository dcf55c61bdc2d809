"""How an operation is declared. Verbs, MCP tools and the reference all derive from this."""

import enum
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, TypeVar, get_args

import msgspec

ResultT = TypeVar("ResultT", bound=msgspec.Struct)

PLAN = "@plan"  # among a request's fields: the plan that was shown, which alone may be carried out


class Effect(enum.Enum):
    READS = "reads"
    WRITES = "writes"
    DESTROYS = "destroys"  # returns its plan until it is called with `yes`


class Mcp(enum.Enum):
    """How an agent may reach an operation over MCP."""

    NO = "no"
    RELAYED = "relayed"  # only on the way to a gateway tool, which has permissions of its own
    BY_NAME = "by name"  # through the one tool that reaches the rest
    TOOL = "tool"
    ALWAYS_LOADED = "tool, always loaded"


class Declaration(NamedTuple):
    verb: str
    effect: Effect
    example: str
    mcp: Mcp
    local: bool  # handled in the caller, without the daemon
    backs_up: bool  # each store, before the first write to it

    @property
    def name(self) -> str:
        return self.verb.replace(" ", ".")


class Operation(msgspec.Struct, Generic[ResultT], forbid_unknown_fields=True):
    """Subclass with the result type. The docstring's first paragraph is the summary."""

    declared: ClassVar[Declaration]


AnyOperation = Operation[Any]
_OperationType = TypeVar("_OperationType", bound=type[AnyOperation])


def operation(
    verb: str,
    effect: Effect,
    example: str = "",
    *,
    mcp: Mcp = Mcp.NO,
    local: bool = False,
    backup: bool = True,
) -> Callable[[_OperationType], _OperationType]:
    """Declare the class. `example` is the arguments after the verb.

    What destroys is preceded by a backup, unless it has `backup=False`, as erasing for privacy has.
    """

    def declare(cls: _OperationType) -> _OperationType:
        line, backs_up = f"margent {verb} {example}".strip(), backup and effect is Effect.DESTROYS
        cls.declared = Declaration(verb, effect, line, mcp, local, backs_up)
        return cls

    return declare


def option(description: str, flag: str | None = None, *, also: str | None = None) -> msgspec.Meta:
    """Describe a field that the command line takes as a flag, named after it by default.

    `also` is a second spelling: the one that other verbs have for the same idea.
    """
    return msgspec.Meta(description=description, extra={"flag": flag, "also": also})


def argument(description: str, *, also: str | None = None) -> msgspec.Meta:
    """Describe a field that the command line takes by position, or else as the flag `also`."""
    return msgspec.Meta(description=description, extra={"positional": True, "also": also})


class Field(NamedTuple):
    attribute: str
    name: str  # in JSON, where it may be a Python keyword
    type: Any
    description: str
    flag: str | None  # None when it is positional
    also: str | None  # a second spelling, as a flag
    required: bool
    default: Any


def fields_of(op: type[AnyOperation]) -> list[Field]:
    fields = []
    for info in msgspec.structs.fields(op):
        bare, *notes = get_args(info.type)
        about = notes[-1]
        flag = about.extra.get("flag") or f"--{info.encode_name.replace('_', '-')}"
        fields.append(
            Field(
                attribute=info.name,
                name=info.encode_name,
                type=bare,
                description=about.description,
                flag=None if about.extra.get("positional") else flag,
                also=about.extra.get("also"),
                required=info.required,
                default=None if info.default is msgspec.NODEFAULT else info.default,
            )
        )
    return fields


def result_type_of(op: type[AnyOperation]) -> type[msgspec.Struct]:
    result: type[msgspec.Struct] = get_args(op.__orig_bases__[0])[0]  # type: ignore[attr-defined]
    return result


def description_of(op: type[AnyOperation]) -> list[str]:
    """The docstring's paragraphs, each on one line."""
    return [" ".join(paragraph.split()) for paragraph in (op.__doc__ or "").split("\n\n")]


# Field types that many operations share.
Line = Annotated[str, msgspec.Meta(max_length=1_000)]
Text = Annotated[str, msgspec.Meta(max_length=100_000)]
Lines = Annotated[list[Line], msgspec.Meta(max_length=200)]
Count = Annotated[int, msgspec.Meta(ge=0)]
Id = Annotated[Line, argument("Its id, or any unique start of it")]
Limit = Annotated[Count, option("How many to return at most")]
Page = Annotated[int, msgspec.Meta(ge=1), option("Which page")]
DryRun = Annotated[bool, option("Show what would change, and change nothing")]
Yes = Annotated[bool, option("Do it, instead of showing the plan")]
ProjectFilter = Annotated[Line | None, option("Only this project, by name or folder")]
