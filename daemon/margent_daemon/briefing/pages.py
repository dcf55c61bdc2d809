from margent_daemon.area import Area
from margent_daemon.call import Call, Reply
from margent_protocol.operations.pages import AnswerPage, ReadPage


def _read_page(op: ReadPage, call: Call) -> Reply[AnswerPage]:
    page = call.core.long_answers.page(op.id)
    return Reply(page, page.text)


AREA = Area(handlers={ReadPage: _read_page})
