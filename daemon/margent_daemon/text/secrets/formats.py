"""Secrets that their own format gives away: issued keys, private keys, headers and addresses."""

import re
from collections.abc import Iterator

from margent_daemon.text import lazy_regex
from margent_daemon.text.secrets import values
from margent_daemon.text.secrets.assignments import is_given
from margent_daemon.text.secrets.finder import Finder, Span, by_pattern
from margent_daemon.text.secrets.names import Kind

# Not inside a word, though the \n of a quoted string or a terminal's colour may come before.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=[\d\[]m))"
# Well-known prefixes, and what must follow them.
_KEYS = {
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": r"[A-Za-z0-9]{10,}+",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"\w{20,}+",
    "sk- glpat- glptt- glrt- gldt- GOCSPX- AIza sb_secret_ sq0atp- sq0csp- tskey-": r"[\w-]{20,}+",
    "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-": r"[\w-]{10,}+",
    "AKIA ASIA ABIA": r"[A-Z0-9]{16}(?![A-Za-z0-9])",
    "npm_ hf_ gsk_ xai- dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ lin_api_ sbp_ ntn_"
    " dapi key- pul- rubygems_ sntryu_ pplx- r8_ AKCp dp.pt. dp.sa.": r"[A-Za-z0-9]{30,}+",
    "pypi-AgE ya29. dckr_pat_ hvs. hvb. AGE-SECRET-KEY- PMAK- NRAK- xkeysib- glsa_ lsv2_ nvapi-"
    " figd_ pscale_pw_ pscale_tkn_ dp.st. tvly- HRKU- 1//0": r"[\w-]{24,}+",
    "ATATT3 sntrys_ glc_ fm2_ ops_eyJ sk.eyJ": r"[\w+/=.-]{39,}+",
    "SG.": r"[\w-]{16,32}+\.[\w-]{16,}+",
    "hooks.slack.com/services/ hooks.slack.com/workflows/ discord.com/api/webhooks/"
    " discordapp.com/api/webhooks/ webhook.office.com/webhookb2/": r"[\w/@-]{20,}+",
}
# What these start is an id or a checksum, however random.
_OPEN_PREFIX = lazy_regex.regex(
    r"(?:sha\d*|md5|h1|toolu|srvtoolu|msg|req|resp|call|chatcmpl|run|file|id|pk|phc|price|pub)[_-]"
)
_BREAK = r"(?:\s|\\+[nr]|[\"'+,>#|]|\d+(?:→|\t))"  # between lines, as code and tools write them
_KEY_HEADER = lazy_regex.regex(r"-{4,5} ?BEGIN [A-Z0-9 ]{,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_KEY_FIELD = lazy_regex.regex(rf"{_BREAK}*+(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{,80}}")
_KEY_LINE = lazy_regex.regex(rf"{_BREAK}*+([A-Za-z0-9+/=]++)")
_KEY_FOOTER = lazy_regex.regex(rf"{_BREAK}*+-{{4,5}} ?END [A-Z0-9 ]{{,50}}-{{4,5}}")
_SHORTEST_KEY_LINE = 16
_COOKIES = lazy_regex.regex(
    r"""(?:(?i:cookie)[\\"']{,2} ?[:=]|--cookie|\s-b) ?[\\"']{,2}([^\n"']++)"""
)
_COOKIE = lazy_regex.regex(r"(?<![\w.-])([\w.-]++)=([^\s;\\]++)")
_SESSION_COOKIE = lazy_regex.regex(r"(?i)sess|sid|auth|token|jwt|login|remember")
_MANIFEST = lazy_regex.regex(r"(?m)^kind: *[\"']?Secret\b")
_MANIFEST_DATA = lazy_regex.regex(r"(?m)^(?:data|stringData):[ \t\r]*+\n((?:[ \t]++[^\n]*+\n?)++)")
_MANIFEST_VALUE = lazy_regex.regex(r"""(?m)^[ \t]++[\w.-]++: ++["']?([^\s"']++)["']?\r?$""")


def _is_issued(key: str) -> bool:
    """Whether it is more than a name such as sk-learn-pipeline-example, or a row of x's."""
    is_name = re.fullmatch(r"(?:[A-Z]?[a-z]{1,15}+\d?(?:[_./-]|$))++", key)
    return not is_name and not re.fullmatch(r"(?i).{,16}[_-]x{12,}", key)


def _is_prefixed_key(key: str) -> bool:
    longest = max(re.split("[_-]", key), key=len)
    is_mixed = longest.lower() != longest != longest.upper()
    return is_mixed and values.is_random(longest) and not _OPEN_PREFIX.match(key)


def _is_header_value(value: str) -> bool:
    return values.is_literal(value) and (value.endswith("=") or not values.is_words(value))


def _is_password(value: str) -> bool:
    return values.is_literal(value) and not values.is_label(value)


def _private_keys(text: str) -> Iterator[Span]:
    """Each header with the key that follows it, even cut short. A header alone is no secret."""
    at = 0
    while header := _KEY_HEADER.search(text, at):
        at = header.end()
        while field := _KEY_FIELD.match(text, at):
            at = field.end()
        end = 0
        while line := _KEY_LINE.match(text, at):
            is_last = _KEY_FOOTER.match(text, line.end()) or line[1].endswith("=")
            is_long = len(line[1]) >= _SHORTEST_KEY_LINE
            is_checked = (after := _KEY_LINE.match(text, line.end())) and after[1][0] == "="
            if not (is_long or (end and (is_last or is_checked or line.end() == len(text)))):
                break
            at = end = line.end()
        if end:
            footer = _KEY_FOOTER.match(text, end)
            yield header.start(), footer.end() if footer else end


def _cookies(text: str) -> Iterator[Span]:
    for header in _COOKIES.finditer(text):
        for cookie in _COOKIE.finditer(text, *header.span(1)):
            is_session = _SESSION_COOKIE.search(cookie[1]) and is_given(Kind.KEY, cookie[2])
            if is_session or values.is_generated(cookie[2], 16):
                yield cookie.span(2)


def _kubernetes_secrets(text: str) -> Iterator[Span]:
    """Every value of a Secret, whatever its name."""
    for document in re.finditer(r"(?s)(?:(?!\n---).)++", text):
        if _MANIFEST.search(text, *document.span()):
            for data in _MANIFEST_DATA.finditer(text, *document.span()):
                for value in _MANIFEST_VALUE.finditer(text, *data.span(1)):
                    if is_given(Kind.PASSWORD, value[1]):
                        yield value.span(1)


def _key_finder(prefixes: str, rest: str) -> Finder:
    start = "|".join(map(re.escape, prefixes.split()))
    return by_pattern(rf"(?:{start})[\w+/]", rf"{_START}((?:{start}){rest})", _is_issued)


_STRING = r"""\\?["']([^\s"'\\]{1,200}+)\\?["']"""
_LOGIN = r"log ?in|sign ?in|cred(?:ential)?s?|account|user(?:name)?|pass(?:word)?"

FINDERS = (
    Finder("PRIVATE KEY", _private_keys),
    by_pattern("Private-Lines", r"Private-Lines: \d++\s++((?:[\w+/=]{16,}+\s*+)*[\w+/=]{16,}+)"),
    by_pattern(
        "eyJ",
        rf"{_START}(eyJ[\w-]{{7,}}+(?:\.{{1,2}}[\w-]++)*+)",
        lambda token: token.count(".") >= 2,
    ),
    *(_key_finder(prefixes, rest) for prefixes, rest in _KEYS.items()),
    by_pattern(  # as most services now issue them
        "[_-][A-Za-z0-9]{32}",
        r"(?<![\w/+.-])((?:[a-z][a-z0-9]{1,11}+[_-]){1,3}[A-Za-z0-9]{32}[\w-]*+)(?![/+]|\.\w)",
        _is_prefixed_key,
    ),
    by_pattern(
        "(?i)mnemonic|(?:seed|recovery).phrase",
        r"""(?i:mnemonic|(?:seed|recovery).phrase)(?: is)?[\s:="']{1,8}+"""
        r"""((?:[a-z]{3,8}+ ){11,23}[a-z]{3,8}+)(?=["'\r\n]|$)""",
    ),
    by_pattern(r"\d:AA", r"(?<!\d)\d{8,10}:(AA[\w-]{30,}+)"),  # Telegram
    by_pattern(r"-us\d", r"\b([\da-f]{32}-us\d\d?)\b"),  # Mailchimp
    by_pattern(r"\dQ~", r"(?<![\w~.-])([\w~.]{3}\dQ~[\w~.-]{31,34}+)"),  # Microsoft Entra
    by_pattern(
        "(?i)bearer", r"(?i:bearer)[ \t]{1,8}([\w~+/-][\w.~+/|-]{6,}[\w~+/-]=*)", _is_header_value
    ),
    by_pattern(
        "(?i)authorization",
        r"""(?i:authorization[\\"':=,\] ]{1,8}(?:basic|token|bot|api-?key|key|ssws|ntlm) )"""
        r"([\w.~+/=:-]{8,}+)",
        _is_header_value,
    ),
    Finder(r"(?i)cookie|\s-b ", _cookies),
    Finder(r"""kind: *["']?Secret""", _kubernetes_secrets),
    by_pattern(
        r"://\S*@",
        r"""://[^\s/:"'()]{,256}+:(?!\d++[/?#,])([^\s/"']{1,2048}|[^\s@"']{1,128}+)@""",
        _is_password,
    ),
    by_pattern(
        r"://\S*@",
        r"""(?<!ssh)://([^\s/:@"'()]{12,2048}+)(?::(?:x-oauth-basic)?)?@""",
        values.is_generated,
    ),
    by_pattern(
        r"(?i)[?&;](?:sig|code|[\w-]*signature)=",
        r"(?i:[?&;](?:sig|code|[\w-]{,12}signature))=([\w%+/=.-]{16,}+)",
        values.is_generated,
    ),
    by_pattern(r"@(?:tcp|unix)\(", r"""\w:([^\s:"']{1,128})@(?:tcp|unix)\(""", _is_password),
    by_pattern("jdbc:oracle", r"jdbc:oracle:\w++:\w++/([^\s@]{1,128}+)@", _is_password),
    by_pattern(  # a line of .pgpass
        r":(?:[56]43\d|\*):",
        r"""[\w*]:(?:[56]43\d|\*):[\w*-]{1,64}+:[\w*.-]{1,64}+:([^\s"']++)""",
        _is_password,
    ),
    by_pattern(
        "(?i)identified",
        r"""(?i:identified(?: with \w{1,40})? by(?: password)?) ++"""
        r"""(?:\\?'([^'\n\\]{1,200}+)|\\?"([^"\n\\]{1,200}+)|(\w{1,200}+);)""",
        _is_password,
    ),
    by_pattern(
        r"(?i)(?:alter|create) (?:user|role)|set password",
        r"(?i:(?:alter|create) (?:user|role)\b[^;\n]{,120}?password|set password for \S{1,80} ?=)"
        r" ++\\?'([^'\n\\]{1,200}+)",
        _is_password,
    ),
    by_pattern(  # a user and a password, as a call's last arguments
        r"(?i)(?:auth|login|credentials?|connect|connection|pdo|mysqli) ?=? ?[(\[]",
        r"(?i:auth|login|credentials?|connect|connection|pdo|mysqli) ?=? ?[(\[]"
        rf"(?:[^\s,()]{{1,200}}+, ?){{1,2}}(?:{_STRING}(?=, ?[^\s,()]{{1,80}}\))|{_STRING}[)\]])",
        values.is_made_up,
    ),
    by_pattern(
        r"(?i)(?:log(?:ged)? ?in|sign(?:ed)? ?in) as ",
        r"""(?i:(?:log(?:ged)? ?in|sign(?:ed)? ?in) as) \S{1,64}+ (?:with|using) [`"']?"""
        r"""([^\s`"']{5,100}[^\s`"'.,;)])""",
        values.is_strong,
    ),
    by_pattern(  # "log in with admin / …"
        rf"(?i)(?:{_LOGIN})[^\n]*[/:]",
        rf"\b(?i:{_LOGIN})(?: [a-z]{{1,12}}){{,4}}:? [`*]{{,2}}[\w.@+-]{{2,64}}+[`*]{{,2}}"
        r"(?: / |[/:])"
        r"""[`*]{,2}([^\s`"'/]{5,100}[^\s`"'/*.,;)])(?![^\s`"'*.,;)])""",
        lambda value: values.is_made_up(value) and not values.is_digest(value),
    ),
)
