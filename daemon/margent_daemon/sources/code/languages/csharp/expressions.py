"""Reads C#'s expressions and patterns."""

import tree_sitter_c_sharp
from tree_sitter import Node

from margent_daemon.sources.code.facts import ITEM
from margent_daemon.sources.code.lexical.class_reader import ClassReader
from margent_daemon.sources.code.lexical.grammar import Binder, Grammar, child_of, part_of
from margent_daemon.sources.code.lexical.scopes import Mention, Scope, stepped
from margent_daemon.sources.code.syntax import line_of, text_of

_SAME_ITEMS = {"Where", "OrderBy", "OrderByDescending", "ThenBy", "Skip", "Take", "ToList"}
_EACH = _SAME_ITEMS | {"Select", "SelectMany", "Any", "All", "Count", "Sum", "GroupBy", "ForEach"}
_EACH |= {"First", "FirstOrDefault", "Single", "SingleOrDefault", "Find"}
_FUNCTIONS = ("method_declaration", "local_function_statement", "property_declaration")


class ExpressionReader(ClassReader):
    grammar = Grammar(
        language=tree_sitter_c_sharp.language,
        words={"identifier", "this", "base"},
        accesses={
            "member_access_expression": ("expression", "name"),
            "qualified_name": ("qualifier", "name"),
        },
        wrappers={
            "generic_name": 0,
            "nullable_type": 0,
            "alias_qualified_name": "name",
            "parenthesized_expression": 0,
            "postfix_unary_expression": 0,
            "primary_constructor_base_type": "type",
        },
        calls={"invocation_expression": "function", "object_creation_expression": "type"},
        constructions={"object_creation_expression": "type", "cast_expression": "type"}
        | {"as_expression": "right", "array_creation_expression": "type"},
        blocks={"block", "for_statement", "catch_clause", "using_statement", "lambda_expression"}
        | {"anonymous_method_expression", "switch_expression_arm", "query_expression"}
        | {"operator_declaration", "conversion_operator_declaration", "indexer_declaration"},
        types={
            "class_declaration": "class",
            "record_declaration": "class",
            "struct_declaration": "struct",
            "interface_declaration": "interface",
            "enum_declaration": "enum",
        },
        functions={
            "method_declaration": "method",
            "local_function_statement": "function",
            "constructor_declaration": "constructor",
            "event_declaration": "field",
            "enum_member_declaration": "constant",
            "delegate_declaration": "type",
        },
        base_lists={"base_list"},
        binders=dict.fromkeys(
            {"catch_declaration", "declaration_expression", "declaration_pattern"}
            | {"tuple_pattern", "from_clause", "tuple_element", "recursive_pattern"},
            Binder(),
        ),
        decorations={"attribute_list"},
        arrays={"array_type": "type"},
        subscripts={"element_access_expression": "expression", "await_expression": 0},
        containers={"List", "IList", "IReadOnlyList", "ICollection", "IReadOnlyCollection"}
        | {"IEnumerable", "IQueryable", "HashSet", "ISet", "DbSet", "Task", "ValueTask"},
        implicit_this=True,
    )

    def is_name(self, node: Node) -> bool:
        return node.type == "member_binding_expression" or super().is_name(node)

    def spelled(self, node: Node, scope: Scope) -> tuple[Mention, list[Node]]:
        if node.type != "member_binding_expression":
            return super().spelled(node, scope)
        name = part_of(node, "name") or node
        word, *rest = name.named_children or [name]
        after = self.type_within(_condition_of(node), scope)
        return Mention(scope, ("", text_of(word)), node.start_byte, after=after), rest

    def type_made(self, value: Node | None, scope: Scope) -> Mention | None:
        form = value.type if value else ""
        if value and form == "conditional_access_expression":
            return self.type_within(part_of(value, -1), scope)
        if value and form == "with_expression":
            return self.type_within(part_of(value, 0), scope)
        if value and form == "binary_expression" and text_of(part_of(value, "operator")) == "??":
            return self.type_within(part_of(value, "left"), scope)
        if value and form == "implicit_object_creation_expression":
            return self._target_type(value, scope)
        return super().type_made(value, scope)

    def _target_type(self, value: Node, scope: Scope) -> Mention | None:
        """What `new()` makes, where a declaration or an assignment says."""
        around = value.parent
        if around and around.type == "assignment_expression" and part_of(around, "right") == value:
            if around.parent and around.parent.type == "initializer_expression":
                return None
            return self.type_within(part_of(around, "left"), scope)
        if around and around.type in ("variable_declarator", "arrow_expression_clause"):
            around = around.parent
        elif around and around.type == "return_statement":
            while around and around.type not in _FUNCTIONS and "lambda" not in around.type:
                around = around.parent
        if around and around.type in ("variable_declaration", *_FUNCTIONS):
            return self.result_of(around, scope)
        return None

    def on_implicit_object_creation_expression(self, node: Node, scope: Scope) -> None:
        self.construct(self._target_type(node, scope), line_of(node))
        self.visit_children(node, scope)

    def on_constructor_initializer(self, node: Node, scope: Scope) -> None:
        word = "this" if any(child.type == "this" for child in node.children) else "base"
        self.construct(Mention(scope, (word,), node.start_byte), line_of(node))
        self.visit_children(node, scope)

    def on_destructor_declaration(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope, part_of(node, "name"))

    def on_implicit_parameter(self, node: Node, scope: Scope) -> None:
        """The parameter of a lambda that LINQ is given is an item of the collection."""
        call: Node | None = node
        for _ in ("lambda", "argument", "argument list", "invocation"):
            call = call.parent if call else None
        source, word = _called(call)
        is_each = word in _EACH
        while _called(source)[1] in _SAME_ITEMS:
            source = _called(source)[0]
        self.declare(node, scope, stepped(self.type_made(source, scope), ITEM) if is_each else None)

    def on_foreach_statement(self, node: Node, scope: Scope) -> None:
        self.declare_all(node, scope.inner(), Binder("left", value="right", is_loop=True))

    def on_type_argument_list(self, node: Node, scope: Scope) -> None:
        for argument in node.named_children:
            self.visit(argument, scope, space="type")

    def on_as_expression(self, node: Node, scope: Scope) -> None:
        self.visit(part_of(node, "left"), scope)
        self.visit(part_of(node, "right"), scope, space="type")

    def on_with_initializer(self, node: Node, scope: Scope) -> None:
        self._set_member(node, self.type_made(node.parent, scope), scope)

    def on_subpattern(self, node: Node, scope: Scope) -> None:
        pattern = node.parent.parent if node.parent else None
        self._set_member(node, self.type_named(pattern and part_of(pattern, "type"), scope), scope)

    def _set_member(self, node: Node, owner: Mention | None, scope: Scope) -> None:
        word = child_of(node, "identifier") if node.named_child_count > 1 else None
        if word:
            self.mention_field(word, owner)
        self.visit_children(node, scope, word)

    def on_anonymous_object_creation_expression(self, node: Node, scope: Scope) -> None:
        keys = (sign.prev_sibling for sign in node.children if sign.type == "=")
        self.visit_children(node, scope, *keys)

    def on_argument(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope, part_of(node, "name"))

    def on_attribute(self, node: Node, scope: Scope) -> None:
        if named := self.type_named(part_of(node, "name"), scope):
            long = (*named.path[:-1], named.path[-1] + "Attribute")
            self.mention(named._replace(path=long), "call", line_of(node))
            self.mention(named, "call", line_of(node))
        self.visit_children(node, scope, part_of(node, "name"))

    def on_attribute_argument(self, node: Node, scope: Scope) -> None:
        attribute, key = node.parent.parent if node.parent else None, part_of(node, "name")
        if key and attribute and (named := self.type_named(part_of(attribute, "name"), scope)):
            word = named.path[-1].removesuffix("Attribute") + "Attribute"
            self.mention_field(key, named._replace(path=(*named.path[:-1], word)))
        self.visit_children(node, scope, key)

    def on_initializer_expression(self, node: Node, scope: Scope) -> None:
        owner = self.type_made(node.parent, scope)
        for element in node.named_children:
            member = part_of(element, "left") if element.type == "assignment_expression" else None
            if member and member.type == "identifier":
                self.mention_field(member, owner)
                self.visit(part_of(element, "right"), scope)
            else:
                self.visit(element, scope)


def _called(call: Node | None) -> tuple[Node | None, str]:
    """A call's receiver and its method's name."""
    callee = part_of(call, "function") if call else None
    if callee is None or callee.type != "member_access_expression":
        return None, ""
    return part_of(callee, "expression"), text_of(part_of(callee, "name"))


def _condition_of(binding: Node) -> Node | None:
    """The `a` of `a?.b`, from its `.b`."""
    node = binding
    while node.parent:
        condition = part_of(node.parent, "condition")
        if node.parent.type == "conditional_access_expression" and condition != node:
            return condition
        node = node.parent
    return None
