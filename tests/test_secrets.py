import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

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
        ("API_KEY_PROD={} pytest", "x"),
        ("PASS={} pytest", "x"),
        ("dotnet test -- 'Server=db;Uid=me;Pwd={};Port=1'", "x"),
        ("deploy --key {}", "x"),
        ("mvn test -Ddb.pass={}", "x"),
        ("mvn test '-Ddb.pass={}'", "a;b&c"),
        ("curl -H X-Auth-Token:{} localhost", "x"),
        ("curl -b {} localhost", "session=x"),
        ("psql postgres://app:{}@db/app", "a/b"),
        ("PASS={} pytest", "@dmin123"),
        ("ACME={} pytest", "hunter2"),
        ("ACME={} pytest", "swordfish"),
        ("ACME={} pytest", "open!sesame"),
        ("ACME={} pytest", "0123abcd" * 5),
        ("ACME={} pytest", "123e4567-e89b-42d3-a456-426614174000"),
        ("gradle test -Pacme={}", "hunter2"),
        ("pytest --acme={}", "Tr0ub4dor"),
        ("curl -H 'Acme: {}' localhost", "hunter2"),
        ("JAVA_OPTS='-Xmx1g -Ddb.pass={}' mvn test", "x"),
        ("helm install --set a=1,b=2,c=3,d=4,e=5,db.password={},f=6", "x"),
        ("docker run -e 'DB_PASSWORD={}' image", "two words"),
        ("$env:DB_PASS = '{}'; dotnet test", "x"),
        ("echo {} | docker login --password-stdin", "x"),
        ("aws configure set aws_secret_access_key {}", "x"),
        ("npm config set //registry.example/:_authToken {}", "x"),
        ("SENTRY_DSN=https://{}@example.com/4", "hunter2"),
        ("machine example.com login me password {}", "hunter2"),
        ("client_secret: {}  # rotate", "opensesame"),
        ("sqlcmd -S db -P {}", "x"),
        ('run(["deploy", "--token", "{}"])', "x"),
        ("<password>{}</password>", "x"),
        ("CREATE USER me WITH PASSWORD '{}';", "x"),
        ("I used {} for it.", "q7Zk2Lw9XbT4mV8rNc3Y"),
        ("I used {} for it.", "0123abcd" * 4),
        ("I used {} for it.", "q7Zk2Lw9XbT4/mV8rNc3Yp+Hs6Jd/F1gKe5Ua0Wx"),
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
        "CI=1 NODE_ENV=production TZ=Europe/Paris PYTHONPATH=src:lib pytest -k name --shard=1/8 --tb=short",
        "RUSTFLAGS='-D warnings' GOOS=linux GOARCH=arm64 go test -run=TestOAuth2Flow -benchtime=1x ./...",
        "mvn test -Dtest=CartTest#adds2Items -DskipITs=true -Dspring.profiles.active=ci",
        "DATABASE_URL=postgres://localhost:5432/app NODE_OPTIONS=--max-old-space-size=4096 npm test",
        "curl -H 'Content-Type: application/json' -H 'Accept: */*' 'localhost:8000/items?page=2&sort=name'",
        "curl --key ./client.key --cert client.pem localhost",
        "12 passed, status=passed, pass=12 fail=0 in 0.31s",
        "--- PASS: TestLogin2 (0.00s)",
        "tests/test_auth.py::test_rejects_utf8_bom_in_v2_header_0x1f PASSED",
        "git show " + "0123abcd" * 5,
        "cat /tmp/q7Zk2Lw9XbT4mV8rNc3Y/run-20260101T120000Z.log",
        "session 123e4567-e89b-42d3-a456-426614174000 ended",
        "rsync -a deploy@web:/srv/app ./backup",
        '{"Authorization": "Bearer ${API_KEY}"}',
        "token = read_token(path)",
        "I renamed XMLHttpRequestFactoryBuilder in src/main/java/com/Acme/HTTPClient2Impl.",
    ],
)
def test_ordinary_text_is_kept(text):
    assert mask(text) == text


@pytest.mark.parametrize("alphabet", [string.ascii_letters + string.digits, string.ascii_lowercase + string.digits])
def test_nearly_every_random_word_is_masked(alphabet):
    generator = random.Random(0)
    tokens = ["".join(generator.choices(alphabet, k=32)) for _ in range(500)]
    assert sum(mask(f"I used {token}.") == "I used REDACTED." for token in tokens) >= 490


@given(st.text(string.ascii_letters + string.digits + "!#^*+/=_-", min_size=8).map("p4{}".format))
def test_no_part_of_a_password_is_left(password):
    assert mask(f"DB_PASS='{password}' make test") == "DB_PASS='REDACTED' make test"
    assert mask(f"psql postgres://me:{password}@db/app") == "psql postgres://me:REDACTED@db/app"
