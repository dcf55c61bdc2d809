"""Tells what a name such as `DB_PASSWORD_PROD` or `apiKey` says of the value that it is given."""

import enum
import functools

from margent_daemon.text import lazy_regex


class Kind(enum.IntEnum):
    """What a name announces. The higher, the less its value need look like a secret."""

    NOTHING = 0
    HINT = 1  # `key`, `auth`: only what looks generated
    KEY = 2
    PASSWORD = 3


# In scripts without spaces, or with endings, these count wherever they stand.
FOREIGN_PASSWORDS = (
    "passwort|kennwort|contraseña|contrasena|palavra-passe|mot de passe|mot_de_passe|wachtwoord"
    "|hasło|hasła|lösenord|losenord|passord|adgangskode|kodeord|salasana|jelszó|jelszav|şifre"
    "|lozinka|kata sandi|kata laluan|mật khẩu|парол|лозинка|κωδικό|密码|密碼|口令"
    "|パスワード|暗証番号"
    "|비밀번호|비번|암호|패스워드|كلمة المرور|كلمة السر|رمز عبور|סיסמ|पासवर्ड|পাসওয়ার্ড|รหัสผ่าน"
)
FOREIGN_KEYS = (
    "schlüssel|geheimnis|clé|sleutel|klucz|klíč|nyckel|nøgle|anahtar|khóa|токен|ключ|секрет|κλειδί"
    "|密钥|秘钥|密鑰|金鑰|令牌|トークン|キー|シークレット|토큰|키|시크릿|مفتاح|מפתח"
)
_PASSWORDS = "pass pw pwd pswd psw passwd passcode pin senha mdp haslo heslo parola sifre clave"
_KEYS = "jeton chave chiave llave secreto segredo psk pat"
_HINTS = "auth authorization cred creds credential credentials bearer hmac salt pepper cookie"
_PASSWORD_WORDS, _KEY_WORDS, _HINT_WORDS = (set(w.split()) for w in (_PASSWORDS, _KEYS, _HINTS))
# Every telling name holds one of these. They are grouped by their start for speed.
STEMS = (
    r"p(?:a(?:ss|rola|t\b)|w|s[wk]|epper|in\b)|s(?:e(?:cret|ss|nha|gredo)|alt|ifre)|token|key|auth"
    "|c(?:red|ookie|lave|hi?ave)|h(?:mac|[ae]slo)|bearer|mdp|jeton|llave"
)

_PASSWORD = lazy_regex.regex(
    r"[a-z]*pass(?:word|wd|phrase)s?|(?:db|pg|ssh|smtp|mail|ftp|user|admin|root|require|store|key"
    r"|sql|my|new|master)(?:pass|pwd?)|(?:master|rediscli)auth"
)
_SECRET_USES = (
    "api|access|secret|private|priv|signing|encryption|account|master|app|auth|license|licence"
    "|client|consumer|subscription|service|admin|shared|hmac|jwt|webhook|deploy|aes|crypto"
)
_KEY = lazy_regex.regex(rf"[a-z]*(?:secret|token)|[a-z]*(?:{_SECRET_USES})key")
_SECRET_USE = lazy_regex.regex(_SECRET_USES)
_SESSION = lazy_regex.regex(r"(?:php|j)?sess(?:ion)?id")
# Before `key` or `token`, these make it one that is no secret.
_OPEN_USE = lazy_regex.regex(
    r"public|pub|publishable|primary|foreign|cache|sort|partition|idempotency|unique|row|object"
    r"|storage|query|translation|hash|lookup|map|site|host|gpg|s3|page|next|continuation|cancel"
    r"|cancellation|design|eos|bos|pad|unk|stop|first|second|last|render|lint|test|multi|single"
)
# After the telling word, these make the name one of something else.
_ABOUT = lazy_regex.regex(
    r"(?:file|filename|path|dir|folder|url|uri|endpoint|host|port|name|id|arn|ref|env|var|variable"
    r"|len|length|size|count|limit|budget|usage|used|min|max|type|kind|format|prefix|suffix|header"
    r"|field|label|param|parameter|input|prompt|placeholder|hint|text|title|message|error|pattern"
    r"|regex|re|polic(?:y|ie)|rule|requirement|strength|complexity|ttl|lifetime|timeout|age|at"
    r"|expir[a-z]*|rotation|interval|version|algorithm|alg|hash|hasher|hashing|digest|fingerprint"
    r"|sha|checksum"
    r"|manager|store|storage|vault|location|provider|source|mode|method|scheme|backend|enabled"
    r"|required|reset|command|cmd|helper|stdin|scope|issuer|audience|owner|user|username|email"
    r"|domain|region|alias|index|column|table|class|binding|code|flow|page|form|validation|round"
    r"|cost|check|scan|scanning|scanner|handling|management|convention|librar(?:y|ie)|template"
    r"|authentication|encryption|encoder|encoding|strateg(?:y|ie)|address|rate|through)s?"
)
_WORDS = lazy_regex.regex(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])")
_FOREIGN_PASSWORD = lazy_regex.regex(FOREIGN_PASSWORDS)
_FOREIGN_KEY = lazy_regex.regex(FOREIGN_KEYS)


@functools.lru_cache(maxsize=4_096)
def kind_of(name: str) -> Kind:
    """What an identifier or a short phrase announces."""
    words = [word.lower() for word in _WORDS.findall(name)]
    kind = Kind.NOTHING
    if words[-3:] == ["public", "key", "token"]:  # of a .NET assembly
        return kind
    if _FOREIGN_PASSWORD.search(lowered := name.lower()):
        kind = Kind.PASSWORD
    elif _FOREIGN_KEY.search(lowered):
        kind = Kind.KEY
    for before, word in zip(["", *words], words, strict=False):
        if found := _kind_of_word(word, before, is_constant=name.isupper()):
            kind = max(kind, found)
        elif _ABOUT.fullmatch(word) or word in ("key", "keys"):
            kind = Kind.NOTHING
    return kind


@functools.lru_cache(maxsize=4_096)
def ends_with_its_kind(name: str) -> bool:
    """Whether the telling word is the last, as in `db_password` but not in `password_prod`."""
    words = [word.lower() for word in _WORDS.findall(name)]
    if not words or not name.isascii() or _FOREIGN_PASSWORD.search(name.lower()):
        return True
    return bool(_kind_of_word(words[-1], "", is_constant=False)) or words[-1] in ("base", "value")


def _kind_of_word(word: str, before: str, *, is_constant: bool) -> Kind:
    if word in _PASSWORD_WORDS or _PASSWORD.fullmatch(word):
        return Kind.NOTHING if word == "pass" and _OPEN_USE.fullmatch(before) else Kind.PASSWORD
    if word in ("key", "keys", "token") and before != "test" and _OPEN_USE.fullmatch(before):
        return Kind.NOTHING
    if word in _KEY_WORDS or _KEY.fullmatch(word):
        return Kind.KEY
    if word in ("key", "keys"):
        return Kind.KEY if _SECRET_USE.fullmatch(before) else Kind.HINT
    if word in _HINT_WORDS or word in ("secrets", "tokens") or _SESSION.fullmatch(word):
        return Kind.HINT
    return Kind.HINT if is_constant and word.endswith("key") else Kind.NOTHING
