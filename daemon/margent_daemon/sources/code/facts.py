"""What one file says, in terms that every language shares.

Facts depend only on the file's bytes and suffix, so worktrees share them by content hash.
A language settles scopes and shadowing as it parses; what needs another file is settled later.
"""

from typing import Literal

from msgspec import Struct

STAR = "*"
DEFAULT = "default"  # the name under which a module exports itself, as `module.exports = x` does
MOUNTS = "<mounts>"  # in the index of names, what every file that has a Mount mentions
FIXTURES = "<fixtures>"  # likewise, every file that defines a fixture

# Where a Name starts, when not at an import.
HERE = -1  # at one of this file's definitions
FREE = -2  # bound nowhere in this file: it may come from a star import or a sibling
UNKNOWN = -3  # a member of a value whose type is not known, so only a match by name
FIXTURE = -4  # asked of a test runner: the path is the definition that asks, and then the name

# Steps of a path that are no names. `load().lines[0].total` is load, CALL, lines, ITEM, total.
CALL = "()"  # what calling it gives: a function's `returns`, or an instance of a class
MANY = "[]"  # ends a type: a list, map or promise of it
ITEM = "[i]"  # what such a value holds
POINTER = "<*>"  # ends a type: a smart pointer to it
POINTED = "->"  # what a pointer leads to
SUPER = "<super>"  # a field whose type is all of a class's bases, in order
UNNAMED = frozenset((SUPER, CALL, MANY, ITEM, POINTER, POINTED))

CONSTRUCTOR = "constructor"  # the kind of definition that a call of its class runs
DECLARATION = "declaration"  # one that stands for a definition elsewhere, as a prototype does
ALIAS = "alias"  # one that brings a name into another namespace
NAMESPACE = "namespace"
AUTOUSE = "<autouse>"  # what a fixture provides if every test in its reach gets it

UseKind = Literal["call", "inherit", "import", "export", "other"]


class Name(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    """`a.b.c`, where `a` is import 2, is Name(2, ("b", "c")).

    `self.save` within class Order is Name(HERE, ("Order", "save")), even if it is inherited.
    """

    root: int  # an index into `imports`, or HERE, FREE, UNKNOWN or FIXTURE
    path: tuple[str, ...] = ()
    within: tuple[str, ...] = ()  # in C++: the dotted namespace around it, and then each class


class Import(Struct, array_like=True, frozen=True, gc=False):
    module: str  # as written
    name: str | None  # None for the module itself, STAR for all that it exports
    line: int


class Definition(Struct, array_like=True, frozen=True, gc=False):
    name: str  # qualified within the file: `Order.save`
    kind: str  # function, class, method, variable, type, interface, enum, ...
    line: int  # of its name
    first_line: int  # with decorators
    last_line: int
    signature: str  # one line, without the body or a variable's value
    # Where its other members are: a class's bases, a variable's type, what an alias stands for.
    bases: tuple[Name, ...] = ()
    returns: Name | None = None  # the type of what a call of it gives
    caller: str = ""  # what calls it without naming it: "The runtime", "@GetMapping"
    provides: tuple[str, ...] = ()  # the names by which tests ask for this fixture
    extends: Name | None = None  # the type to which an extension is added; UNKNOWN for any


class Alias(Struct, array_like=True, frozen=True, gc=False):
    """A member that only the compiler writes, such as the `getIsbn` of a field `isbn`."""

    name: str  # qualified within the file
    means: str | None = None  # the definition that a use of it uses
    type: Name | None = None  # its own, or its result's
    is_method: bool = False
    is_foreign: bool = False  # only the family's other languages see it


class Use(Struct, array_like=True, frozen=True, gc=False):
    """A place that uses a name, and with it each step: `a.b.c` also uses `a.b`.

    `super(...)` is a call of the base with every step implied, so it uses only the constructor.
    """

    name: Name
    kind: UseKind
    lines: list[int]
    implied: int = 0  # leading steps of the path that are not written: 1 for `self.save`
    is_root_implied: bool = False  # `order.save`, where the class of `order` is an import
    is_string: bool = False  # as in `__all__`: only a match by name


class Route(Struct, array_like=True, frozen=True):
    method: str  # or ANY
    path: str
    line: int
    handler: str | None = None
    router: tuple[str, str] | None = None  # the variable that others may mount, and its own prefix


class Mount(Struct, array_like=True, frozen=True):
    """Another file's router, served under a path of this one."""

    mounted: Name
    at: Route
    replaces_prefix: bool = False
    drops_last_slash: bool = False
    module: str | None = None  # where it is named in a string, and `mounted` starts there


class Table(Struct, array_like=True, frozen=True):
    name: str
    line: int
    columns: tuple[str, ...] = ()
    model: str | None = None  # the ORM class
    action: Literal["create", "alter", "drop"] = "create"


class Linkage(Struct, array_like=True, frozen=True):
    """What a C or C++ file has in place of exports. Its includers see all that it defines."""

    external: frozenset[str] = frozenset()  # the definitions that a declaration elsewhere can mean
    opened: tuple[Name, ...] = ()  # by `using namespace`


class Facts(Struct, array_like=True):
    definitions: list[Definition] = []
    imports: list[Import] = []
    exports: dict[str, Name] = {}  # what each name means to an importer
    star_names: list[str] | None = None  # if a star import gets fewer than `exports`: `__all__`
    reexported: list[int] = []  # STAR imports that importers see through this file
    namespaces: list[str] = []  # that it declares, where modules are not found by path
    uses: list[Use] = []
    routes: list[Route] = []
    tables: list[Table] = []
    has_errors: bool = False
    mounts: list[Mount] = []
    has_failed: bool = False  # Margent's parser did, so the file may well be sound
    linkage: Linkage | None = None
    # The types of members that have no definition, such as `Order.cart` after `self.cart = Cart()`.
    fields: dict[str, tuple[Name, ...]] = {}
    plugins: list[int] = []  # imports whose fixtures it passes on
    aliases: list[Alias] = []
    # As in Go: the name that importers know it by. Its types fit interfaces without saying so.
    package: str = ""
