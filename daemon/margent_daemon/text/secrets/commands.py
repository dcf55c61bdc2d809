"""Secrets on command lines: after a program's own flag, or piped into one that asks for it."""

import re
from collections.abc import Iterator

from margent_daemon.text import lazy_regex
from margent_daemon.text.secrets import names, values
from margent_daemon.text.secrets.assignments import is_given
from margent_daemon.text.secrets.finder import Finder, Span, by_pattern
from margent_daemon.text.secrets.names import Kind

_WORD = (
    r"""(?:\\?'([^'\n]{1,512}?)\\?'|\\?"([^"\n]{1,512}?)\\?"|([^\s"'`;|&<>\\-][^\s"'`;|\\]*+))"""
)
_ARGUMENT = r"""[^\s"']{1,100}+"""
_SAME_COMMAND = r"(?:[^\n|;&]|\\\n|(?<=\S)[;&|](?=\S))"
# Programs, and what stands right before the password among their arguments.
_FLAGS = {
    r"mysql\w*|mariadb[\w-]*|mycli|7za?|7zz|rar|unrar": r"-p(?!\s)",
    "sshpass": r"(?<=sshpass )-p ?",
    r"(?:redis|valkey|keydb)-(?:cli|benchmark)": "-a ",
    r"(?:docker|podman|buildah|skopeo|nerdctl|oras|crane|registry|az|oc|cf|fly) login"
    r"|mongo(?:sh|dump|restore|export|import|stat)?|cqlsh|cypher-shell|rabbitmqadmin|xfreerdp"
    r"|rdesktop|jfrog|couchbase-cli|twine upload|(?:create|unlock)-keychain": "-p[ =]?",
    r"sqlcmd|bcp|osql|isql|ipmitool|mosquitto_[ps]ub|zip|unzip|security import": "-P ?",
    r"ldap(?:search|add|modify|delete|whoami|passwd)|add-(?:generic|internet)-password": "-w ",
    "plink|pscp|psftp|putty": "-pw ",
    "openssl": "(?:-k |-pass(?:in|out|word)? pass:)",
    r"snmp(?:walk|get|set|bulkwalk)": "-[cAX] ",
    "ssh-keygen": "-[NP] ",
    "smbclient|rpcclient": r"""-U ?["']?[^\s%]{1,100}+%""",
    "curl|xh|https?|lftp": r"""(?:-[a-zA-Z]{,4}[uU]|--(?:proxy-)?user|-a|--auth)[ =]?["']?"""
    r"[\w.@+\\-]{,100}+[:,](?!\d+\s)",
    "htpasswd": rf"-\w{{,4}}(?:n\w{{,3}}b|b\w{{,3}}n)\w{{,3}} {_ARGUMENT} "
    rf"|-[a-mo-zA-Z]{{,4}}b[a-mo-zA-Z]{{,3}} {_ARGUMENT} {_ARGUMENT} ",
    "rabbitmqctl": rf"(?:add_user|change_password|authenticate_user) {_ARGUMENT} ",
    "mysqladmin": "password ",
    "sqlplus|expdp|impdp|rman": r"\w{1,40}/(?=[^\s/]+(?:@|\s|$))",
    "vault login|ngrok authtoken|wpa_passphrase \\S+": r"(?<=\S )(?=\S*\d)(?!\w+=)",
    "net use|net user|cmdkey|schtasks": r"(?i:/user:\S{1,80} (?!/)|/rp )",
    "ConvertTo-SecureString": r"(?<=String )(?:-String )?",
}
_READS_A_SECRET = lazy_regex.regex(
    r"sudo (?:-\w+ )*-\w*S|-(?:password|passphrase|token)-(?:stdin|fd)|--with-(?:token|api-key)"
    r"|passwd|\bsecrets? (?:create|set|put|versions add)|\blogin\b|kinit|cryptsetup|\bsu\b"
)
_PIPED = lazy_regex.regex(
    rf"""\b(?:echo(?: -[neE]+)?|printf(?: ["']%s(?:\\n)?["'])?) {_WORD}"""
    r" ?\| ?(?=([^\n|;&]{,200}))"
)
# What follows a flag in a sentence about it.
_PROSE = lazy_regex.regex(
    r"(?:flag|option|argument|parameter|switch|prompt|and|for|the|with|without|which|that|when"
    r"|instead|but|not|are|was|has|can|will|does|from|only|now|take|need|require|set|read|\w+ed)"
    r"s?[.,:)]*"
)
_HERE_STRING = lazy_regex.regex(rf"<<< ?{_WORD}")
_LONG_FLAG = lazy_regex.regex(rf"(?<![\w-])--?([a-zA-Z][\w.-]{{1,60}}+) (?=(?:\\\n\s*+)?{_WORD})")


def _is_password(value: str) -> bool:
    return not _PROSE.fullmatch(value) and is_given(Kind.PASSWORD, value)


def _program_finder(programs: str, flag: str) -> Finder:
    regex = lazy_regex.regex(
        rf"(?<![\w-])(?:{programs})(?:\.exe)?(?=\s)"
        rf"{_SAME_COMMAND}{{,400}}?(?<=\s)(?:{flag}){_WORD}",
        re.ASCII,
    )

    def find(text: str) -> Iterator[Span]:
        for found in regex.finditer(text):
            if _is_password(found[group := found.lastindex or 0]):
                yield found.span(group)

    return Finder(rf"\b(?:{programs})(?:\.exe)?\s", find)


def _word_of(found: re.Match[str], first: int = 1) -> int:
    """The group that holds a shell word, which depends on its quotes."""
    return next(group for group in range(first, first + 3) if found[group])


def _piped(text: str) -> Iterator[Span]:
    for found in _PIPED.finditer(text):
        value, reader = found[group := _word_of(found)], found[4]
        start, end = found.span(group)
        if "chpasswd" in reader:
            start += value.find(":") + 1
        is_for_a_manifest = reader.startswith("base64") and values.is_strong(value)
        if is_for_a_manifest or (_READS_A_SECRET.search(reader) and _is_password(text[start:end])):
            yield start, end
    for found in _HERE_STRING.finditer(text):
        reader = text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2]
        if _READS_A_SECRET.search(reader) and _is_password(found[group := _word_of(found)]):
            yield found.span(group)


def _long_flags(text: str) -> Iterator[Span]:
    """The word after a flag that says what it takes, such as `--client-secret`."""
    for found in _LONG_FLAG.finditer(text):
        if (kind := names.kind_of(flag := found[1])) and names.ends_with_its_kind(flag):
            value = found[group := _word_of(found, 2)]
            is_switch = re.match("(?:no|ask|with|use|show|prompt|skip|reset|generate)-", flag)
            is_heading = value.isupper() and values.is_words(value)  # as in a program's help
            if not is_switch and not is_heading and _is_password(value) and is_given(kind, value):
                yield found.span(group)


FINDERS = (
    *(_program_finder(programs, flag) for programs, flag in _FLAGS.items()),
    Finder(r"(?:echo|printf) [^\n]*\||<<<", _piped),
    Finder(r"(?i)(?:^|\s)-[\w.-]*(?:pass|pw|secret|token|key|auth)\w* ", _long_flags),
    # Any other program: the password follows the user.
    by_pattern(
        r"\s-[uU] ?\S+ -[pP]",
        rf"\s-[uU] ?{_ARGUMENT} -[pP] ?{_WORD}",
        lambda value: values.is_strong(value),
    ),
    by_pattern(r"AUTH ", r"\bAUTH (?:[a-z]{1,40} )?([^\s\"'\\]++)", values.is_strong),  # Redis
)
