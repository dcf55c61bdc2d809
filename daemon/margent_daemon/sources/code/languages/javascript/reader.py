"""Walks a JavaScript or TypeScript file, without recursion."""

from collections.abc import Callable

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.languages.javascript import (
    declarations,
    expressions,
    functions,
    modules,
    objects,
)
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.express import routes_in
from margent_daemon.sources.code.languages.javascript.nest import controller_routes
from margent_daemon.sources.code.languages.javascript.orms import tables_in
from margent_daemon.sources.code.languages.javascript.repairs import repaired
from margent_daemon.sources.code.languages.javascript.scopes import Scope, name_of
from margent_daemon.sources.code.languages.javascript.uses import definitions_in, uses_in
from margent_daemon.sources.code.syntax import parsed

Handler = Callable[[Collector, Node, Scope], object]


_SYNTAX: dict[str, Handler] = {
    "identifier type_identifier shorthand_property_identifier member_expression "
    "nested_identifier nested_type_identifier": expressions.use,
    "call_expression new_expression": expressions.call,
    "jsx_opening_element jsx_self_closing_element": expressions.element,
    "comment string jsx_closing_element": lambda *_: None,
    "function_declaration generator_function_declaration function_signature function_expression "
    "generator_function arrow_function method_definition method_signature call_signature "
    "abstract_method_signature construct_signature function_type "
    "constructor_type": functions.function,
    "return_statement": functions.returning,
    "object": objects.literal,
    "field_definition public_field_definition property_signature": declarations.field,
    "lexical_declaration variable_declaration": declarations.variables,
    "class class_declaration abstract_class_declaration": declarations.class_,
    "class_heritage extends_type_clause": declarations.heritage,
    "interface_declaration type_alias_declaration enum_declaration": declarations.type_,
    "internal_module module": declarations.namespace,
    "statement_block for_statement switch_body": declarations.block,
    "for_in_statement catch_clause": declarations.loop_or_catch,
    "type_parameter infer_type mapped_type_clause": declarations.type_variable,
    "conditional_type": declarations.conditional_type,
    "index_signature required_parameter optional_parameter": declarations.labelled,
    "import_statement": modules.import_,
    "import_alias": modules.alias,
    "export_statement": modules.export,
    "assignment_expression": modules.assignment,
}
_HANDLERS = {kind: handler for kinds, handler in _SYNTAX.items() for kind in kinds.split()}


def javascript(text: str) -> Facts:
    root = parsed(tree_sitter_javascript.language, text)
    if (
        root.has_error
        and not (typed := parsed(tree_sitter_typescript.language_tsx, text)).has_error
    ):
        root = typed  # Flow's annotations are nearly TypeScript's
    reading = Collector()
    reading.has_declared_fields = False
    modules.jsdoc_imports(reading, root)
    walk(reading, root, reading.module)
    return facts_of(reading)


def typescript(text: str, has_jsx: bool = False) -> Facts:
    reading = Collector()
    walk(reading, typescript_tree(text, has_jsx), reading.module)
    return facts_of(reading)


def typescript_tree(text: str, has_jsx: bool = False) -> Node:
    grammars = tree_sitter_typescript
    grammar = grammars.language_tsx if has_jsx else grammars.language_typescript
    root = parsed(grammar, text)
    if root.has_error and (mended := repaired(text)) != text:
        root = parsed(grammar, mended)
    return root


def walk(reading: Collector, root: Node, outermost: Scope) -> None:
    """Reads one tree. A component has several: its scripts and its markup."""
    reading.roots.append(root)
    pending = reading.pending
    pending.append((root, outermost))
    while pending:
        node, scope = pending.pop()
        if handler := _HANDLERS.get(node.type):
            handler(reading, node, scope)
        elif node.named_child_count:
            reading.visit(node.named_children, scope)


def facts_of(reading: Collector) -> Facts:
    facts = Facts(
        definitions=definitions_in(reading),
        imports=list(reading.imports),
        exports={key: name for key, to in reading.exports.items() if (name := name_of(to))},
        reexported=reading.reexported,
        uses=uses_in(reading),
    )
    calls = sorted(reading.calls, key=lambda call: call.end_byte)
    facts.routes, facts.mounts = routes_in(
        calls, lambda node: name_of(reading.reference(node, reading.module)[0])
    )
    facts.routes += controller_routes(reading.classes)
    facts.tables = tables_in(calls, reading.classes)
    facts.has_errors = any(root.has_error for root in reading.roots)
    return facts
