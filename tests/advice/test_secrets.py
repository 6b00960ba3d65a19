import time

import pytest

from evidence_rules.secrets import mask

TAIL = "a1B2c3D4" * 5  # tokens are put together here so that scanners find none in this file


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("API_KEY={} pytest -q", "hunter2"),
        ("export DB_PASSWORD='{}' && make", "two words"),
        ('PGPASSWORD="{}" psql', 'a \\" b'),
        ("STRIPE_KEY={}; ls", "abc"),
        ("docker run --env=GITHUB_TOKEN={} image", "abc"),
        ("deploy --password {} --verbose", "hunter2"),
        ("deploy --client-secret={}", "hunter2"),
        ("deploy --api-key '{}'", "x y"),
        ("curl -H 'Authorization: Bearer {}' localhost", "abcdefgh"),
        ('curl -H "X-Api-Key: {}" localhost', "abcdefgh"),
        ("curl -H 'Cookie: {}' localhost", "session=abc; theme=dark"),
        ("curl -u admin:{} localhost", "hunter2"),
        ("curl 'localhost/?page=2&access_token={}&x=1'", "abc"),
        ("psql postgres://app:{}@db:5432/app", "p@ss"),
        ("git clone https://{}@example.com/a.git", TAIL),
        ("mysql -u root -p{} shop", "hunter2"),
        ("docker login -u me -p {} example.com", "hunter2"),
        ("redis-cli -a {} ping", "hunter2"),
        ('{{"password": "{}", "user": "me"}}', "hunter two"),
        ('curl -d "{{\\"password\\":\\"{}\\"}}"', "hunter"),
        ("password: {}\nuser: me", "hunter"),
        ('api_key = "{}"', "abc"),
        ("I used {} for it.", "sk-ant-" + TAIL),
        ("I used {} for it.", "ghp_" + TAIL),
        ("I used {} for it.", "xoxb-" + TAIL),
        ("I used {} for it.", "AKIA" + "ABCD1234" * 2),
        ("I used {} for it.", f"eyJ{TAIL}.{TAIL}.{TAIL}"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----\nok", f"{TAIL}\n{TAIL}"),
        ("-----BEGIN PRIVATE KEY-----\n{}\nand so on", f"{TAIL}\n{TAIL}"),
    ],
)
def test_only_the_secret_is_masked(template, secret):
    masked = template.format("REDACTED")
    assert mask(template.format(secret)) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "pytest tests/test_token.py::TestToken::test_refresh -p no:cacheprovider",
        "cargo test auth::token::parse",
        "npm run test:token:unit",
        "API_KEY=$API_KEY make test",
        'curl -H "Authorization: Bearer $TOKEN" http://localhost:8000/a@b',
        'deploy --token "${TOKEN}" --password-stdin',
        "run --max-tokens 50 max_tokens=5 sort_key=name TOKEN_FILE=a.txt",
        "jest --passWithNoTests src",
        "Fixed the token: it now refreshes. 12 pass, 0 fail.",
        "The file starts with -----BEGIN PRIVATE KEY----- as it should. All tests pass.",
        "if token == other: pass",
        "git clone ssh://git@example.com/a.git task-runner-for-the-whole-suite",
        "docker run -u 1000:1000 -p 80:80 image",
    ],
)
def test_ordinary_text_is_kept(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "piece",
    ["token", "token: ", 'token="', "token = ", "://a:", "eyJ-", "sk-", "-pass-", "mysql ", "bearer ", "curl -u", " "],
)
def test_time_is_linear(piece):
    text = "-----BEGIN PRIVATE KEY-----" * (piece == " ") + piece * (200_000 // len(piece))
    started = time.process_time()
    mask(text)
    assert time.process_time() - started < 1
