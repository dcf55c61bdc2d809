import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from margent_daemon.text import redaction
from margent_daemon.text.redaction import REDACTED, holds_secret, is_secret_value, redact

# Put together here, so that no scanner takes this file for a leak.
TAIL = "a1B2c3D4e5" * 4
WORD = "hunter" + "22"
JWT = ".".join(["eyJ" + "hbGciOiJIUzI1NiJ9", "eyJ" + "zdWIiOiIxIn0", TAIL])
PEM = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{TAIL}\n"
PREFIXES = ["sk-ant-api03-", "sk-proj-", "sk_live_", "ghp_", "github_pat_", "xoxb-", "AIza", "hf_"]


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        *(("use {} here", prefix + TAIL) for prefix in PREFIXES),
        ("id {},", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("got {}.", JWT),
        (r'"a\n{}"', JWT),
        ("key:\n{}\nend", PEM + "-----END RSA PRIVATE" + " KEY-----"),
        ("cut short: {}", PEM.strip()),
        ("cut short: {}\nRun the tests.", PEM.strip()),
        ('"private_key": "{}\\n"', PEM.replace("\n", "\\n") + "-----END RSA PRIVATE" + " KEY-----"),
        ("-H 'Authorization: Bearer {}'", TAIL),
        ("Authorization: Basic {}", "dXNlcjpw" + "YXNz=="),
        ("postgres://app:{}@db:5432/shop", "p@ss" + WORD),
        ("mysql://app:{}@db/shop", "a/" + WORD),
        ("redis://:{}@db", WORD),
        ("curl -u me:{} x", WORD),
        ("export DB_PASSWORD={} && run", "swordfish"),
        ("POSTGRES_PASSWORD={}", "mysecretpassword"),
        ("JWT_SECRET={}", "supersecretkey"),
        ("DB_PASSWORD={}", "my_secret_pw"),
        ('"password":\n  "{}",', "SuperSecret"),
        ("- value: {}\n  name: DB_PASSWORD", WORD),
        ("use {} for the db password", "Zq8vN2xLw4Tk"),
        ("seed phrase: {}", " ".join(["able", "about", "above"] * 4)),
        ("password = '{}'", WORD + ".py"),
        ("PGPASSWORD={} psql", WORD),
        ('"password": "{}",', "correct horse"),
        (r"\"apiKey\": \"{}\"", TAIL),
        ("password: {}\nport: 1", "swordfish"),
        ("aws_secret_access_key = {}", "wJalr/" + TAIL),
        ("client_secret='{}'", WORD),
        ("f(token=get(),password='{}')", WORD),
        ("Server=db;Password={};Pooling=true", WORD),
        ("login --password {} now", WORD),
        ("the password is {} for now", WORD),
    ],
)
def test_a_secret_goes_and_the_rest_stays(around, secret):
    clean = around.format(REDACTED)
    assert redact(around.format(secret)) == clean
    assert not holds_secret(clean)


@pytest.mark.parametrize(
    "text",
    [
        "commit 655961b0c1fe073b98a71545a40c510a4a73b54f",
        "session 3f2a9c1e-7b4d-4e8a-9c3f-2a9c1e7b4d4e",
        'password = os.environ["DB_PASSWORD"]',
        "token = self.access_token",
        "def login(password: str, token: Optional[str] = None):",
        "connect(password=password, token=get_token())",
        "token budget: 400, max_tokens=4096, token: 400",
        "Forgot your password: click the link. The password is hashed with argon2id.",
        "Bearer authentication uses bearer tokens.",
        "Authorization: Bearer $TOKEN, API_KEY=${API_KEY}, password: <yours>",
        "postgres://app:${PASSWORD}@db and http://localhost:3000/@vite/client",
        "def read(name, pwd=None):\n    self.token = nextchar",
        "if password == other: pass",
        "PWD=/home/me/shop",
        "sk-learn-pipeline-example-notes and task-0123456789abcdef01234567",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def forms(name):
    lines = Path(__file__).with_name(f"{name}_forms.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines[1:]]


@pytest.mark.parametrize("form", forms("secret"))
def test_each_way_to_write_a_secret_loses_just_the_secret(form):
    clean = form.replace("@P", REDACTED).replace("@K", REDACTED)
    for password, key in [("MadeUp7Horse41", TAIL), ("Winter2031!", "3740d8a2fd15bbe6" * 2)]:
        assert redact(form.replace("@P", password).replace("@K", key)) == clean
    assert redact(clean) == clean


@pytest.mark.parametrize("text", forms("harmless"))
def test_text_about_secrets_is_left_alone(text):
    assert redact(text) == text


@given(st.lists(st.sampled_from([*" ".join(forms("secret")).split(" "), "\n", WORD]), max_size=30))
def test_redacting_twice_changes_nothing_and_lines_can_be_kept(words):
    text = " ".join(words).replace("@P", WORD).replace("@K", TAIL)
    assert not holds_secret(redact(text))
    assert redact(text, keeping_lines=True).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "unit",
    [
        *("-eyJ", "://a:", "token=", "-sk-", "token='", "password is ", "mysql ", "key", "密码"),
        *("cookie:", "echo '", "<password>", "|password|\n", "--token ", PEM[:31], "login a/"),
    ],
)
def test_text_made_of_near_misses_takes_linear_time_and_its_secret_is_found(unit):
    seconds = []
    for count in (1, 500, 4_000):
        began = time.process_time()
        assert TAIL not in redact(unit * count + " \n ghp_" + TAIL)
        seconds.append(time.process_time() - began)
    assert seconds[2] < 24 * seconds[1] + 0.05


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("staging database password", "Zq8vN2xLw4Tk"),
        ("STRIPE_WEBHOOK_SECRET", "Vb7mQ2pLx9Rt"),
        ("DB_PASSWORD_PROD", "swordfish"),
        ("wifi password", "correct horse battery staple"),
        ("password for the mail host", "hunter2"),
        ("db password", "hunter2 (until May)"),
        ("db password", "it is Zq8vN2xLw4Tk, ask Ann before changing it"),
        ("Mailgun key", "3740d8a2fd15bbe6" * 2),
        ("apiToken", "Jt6uE2oPa7Gc"),
        ("admin login", "admin / hunter2"),
        ("office door PIN", "4821"),
        ("пароль от базы", "hunter2"),
        ("Datenbank-Passwort", "Winter2031!"),
        ("数据库密码", "Zq8vN2xLw4Tk"),
    ],
)
def test_a_value_under_a_telling_term_is_a_secret(term, value):
    assert is_secret_value(term, value)


@pytest.mark.parametrize(
    ("term", "value"),
    [
        *(
            ("staging database password", value)
            for value in (
                *("in 1Password, vault Ops", "$DB_PASSWORD", "1Password", "ask Ann", "DB_PASSWORD"),
                *("op://ops/db/password", "~/.pgpass", "rotated every 90 days", REDACTED, ".env"),
                *("see https://wiki.example/db2", "SSM parameter /prod/db2/password"),
            )
        ),
        ("password policy", "at least 12 characters"),
        ("password hashing", "argon2id"),
        ("password reset", "email"),
        ("token lifetime", "15m"),
        ("auth token", "JWT signed with RS256"),
        ("primary key", "uuid7"),
        ("cache key", "users-v2"),
        ("API key header", "X-Api-Key"),
        ("secret manager", "Doppler"),
        ("second pass", "inlining"),
        ("login", "OAuth2 through Auth0"),
        ("release commit", "655961b0c1fe073b98a71545a40c510a4a73b54f"),
    ],
)
def test_a_value_that_only_tells_of_a_secret_is_none(term, value):
    assert not is_secret_value(term, value)


def test_a_fault_redacts_everything(monkeypatch):
    monkeypatch.setattr(redaction, "_without", None)
    assert redact(f"my password={WORD}") == REDACTED
