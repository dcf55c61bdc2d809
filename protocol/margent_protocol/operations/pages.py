"""Reading on in a long answer."""

from typing import Annotated

import msgspec

from margent_protocol.declaration import Effect, Line, Mcp, Operation, argument, operation


class AnswerPage(msgspec.Struct):
    text: str
    page: int
    pages: int


@operation("page", Effect.READS, "k3x9qa-2", mcp=Mcp.BY_NAME)
class ReadPage(Operation[AnswerPage]):
    """Read another page of a long answer.

    An agent gets at most about 4,000 tokens at once, and the id of the page after them.
    """

    id: Annotated[Line, argument("As the answer gave it; its last number is the page's")]
