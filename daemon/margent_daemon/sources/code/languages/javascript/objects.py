"""Methods outside classes: those of object literals, and those that are assigned."""

from tree_sitter import Node

from margent_daemon.sources.code.facts import HERE, Name
from margent_daemon.sources.code.languages.javascript import nodes
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.declarations import kind_of
from margent_daemon.sources.code.languages.javascript.inference import value_type
from margent_daemon.sources.code.languages.javascript.scopes import Scope, Space
from margent_daemon.sources.code.syntax import text_of

_DEEPEST = 4  # literals within a literal


def literal(reading: Collector, node: Node, scope: Scope) -> None:
    """Reads an object literal. One that is returned or passed is of the definition around it."""
    reading.visit(node.named_children, scope)
    if node.id in reading.settled or not _has_methods(node):
        return
    owner, caller = reading.named.get(node.id), reading.handed_to.get(node.id, "")
    if owner is None:
        owner, caller = _handed_over(reading, node, scope)
    if owner is None:
        return
    for key, member in nodes.entries(node).items():
        if "." in key:  # computed, or a path
            continue
        if kind_of(member) == "function":
            kind, whole = "method", nodes.entry_of(member)
        elif len(owner.path) <= _DEEPEST and _has_methods(member):
            kind, whole = "property", nodes.entry_of(member)
        else:
            continue
        reading.named[member.id] = defined = reading.define((*owner.path, key), kind, whole, whole)
        reading.amend(defined, caller=caller)
        reading.handed_to[member.id] = caller
        if owner.path[0] in reading.definitions:
            reading.owners[member.id] = owner


def _has_methods(node: Node, depth: int = 0) -> bool:
    return depth < _DEEPEST and any(
        kind_of(value) == "function" or _has_methods(value, depth + 1)
        for value in nodes.entries(node).values()
    )


def _handed_over(reading: Collector, node: Node, scope: Scope) -> tuple[Name | None, str]:
    """Whose methods a literal's are, and what may call them unseen."""
    holder = nodes.holder_of(node)
    if holder.type in ("return_statement", "arrow_function") and scope.within:
        return scope.within, f"What gets it from {scope.within.path[-1]}"
    if holder.type != "arguments" or not holder.parent:
        return None, ""
    callee = holder.parent.named_children[0]
    receiver = text_of(callee.child_by_field_name("property") or callee)
    if receiver == "assign" and (target := text_of(nodes.parts(holder)[0])).endswith(".prototype"):
        return Name(HERE, (target.split(".")[-2],)), ""
    if not receiver.isidentifier():
        receiver = "call"
    unowned = Name(HERE, (f"{receiver}()",)) if scope is reading.module else None
    return scope.within or unowned, f"{receiver}()"


def assigned(reading: Collector, node: Node, value: Node, scope: Scope) -> None:
    """Reads `this.x = value`, `X.prototype.y = value` and `X.prototype = {...}`."""
    target = node.child_by_field_name("left")
    if target is None or target.type != "member_expression":
        return
    written, member = nodes.field_text(target, "object"), nodes.field_text(target, "property")
    owner, is_method = written.removesuffix(".prototype"), kind_of(value) == "function"
    if written == "this":
        _assigned_to_this(reading, node, member, value, scope)
    elif member == "prototype" and value.type == "object" and owner.isidentifier():
        reading.named[value.id] = Name(HERE, (owner,))
    elif is_method and (owner != written or scope is reading.module):
        bound = scope.find(owner, Space.VALUE)
        is_here = bound is not None and bound.name == Name(HERE, (owner,))
        if is_here or (owner != written and owner.isidentifier()):
            reading.named[value.id] = reading.define((owner, member), "method", node, node)
        if is_here:
            reading.owners[value.id] = Name(HERE, (owner,))


def _assigned_to_this(reading: Collector, node: Node, key: str, value: Node, scope: Scope) -> None:
    function = scope.for_vars().gives
    if not (owner := scope.this or function):
        return
    path, is_method = (*owner.path, key), kind_of(value) == "function"
    qualified = ".".join(path)
    is_constructor = function in (owner, Name(HERE, (*owner.path, "constructor")))
    typed = value_type(reading, value, scope) if is_constructor else None
    may_be_inherited = reading.has_declared_fields and ".".join(owner.path) in reading.bases
    is_new = qualified not in reading.definitions and not may_be_inherited
    if is_new and (is_method or (is_constructor and value.type == "new_expression")):
        defined = reading.define(path, "method" if is_method else "property", node, node)
        reading.named[value.id] = defined
    if is_method:
        reading.owners[value.id] = owner
    if typed:
        reading.types.setdefault(qualified, [typed])
