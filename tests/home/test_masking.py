import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.home.masking import command_excerpt, excerpt, mask

LABELLED = [
    "API key: {}",
    "API Key (staging): {}",
    "**Password:** {}",
    "**Password**: `{}`",
    "__Token__ = {}",
    "<b>Password:</b> {}",
    "<password>{}</password>",
    "| API key | {} |",
    "Password:\n{}",
    "Password:\n```\n{}\n```",
    "Password: a&b;{}",
    "Passphrase: correct horse {}",
    "the password for the staging db is {}",
    "password - {}",
    "secretAccessKey:'{}'",
    "clientSecret => {}",
    "API_KEY2={}",
    "apiKeyProd := {}",
    "DB_PW={}",
    "tool -password {}",
    "tool --api-key {}",
    "curl -H 'Authorization: Bearer {}' host",
    'curl -H "Authorization: Basic {}" host',
    "curl -H 'X-Api-Key: {}' host",
    "curl -H 'Cookie: a=1; sessionid={}'",
    "curl -u me:{} host",
    "export AWS_SECRET_ACCESS_KEY={}",
    "PGPASSWORD='two {}' psql",
    "psql postgres://me:{}@db/app",
    "psql postgres://app:a/b@{}@db/x",
    "git clone https://{}@host/repo",
    "mysql -u root -p{} app",
    "https://host/x?a=1&token={}&b=2",
    '{{"api_key": "{}"}}',
    '{{\\"api_key\\": \\"{}\\"}}',
    "use sk-ant-{}0123456789",
    "aws configure set aws_secret_access_key w/{}",
    'DB_PASSWORD  =   "{}"',
    "Server=x;Pwd={}",
    "create role r with password '{}'",
    "echo {} | sudo -S make",
    "ghp_{}0123456789",
    "## API key\n\n{}",
    "password: |\n  {}",
    "Password:\n- {}",
    'const apiKey: string = "{}";',
    'password ||= "{}"',
    'setPassword("{}")',
    "define('DB_PASSWORD', '{}');",
    '<add key="ApiKey" value="{}" />',
    "- name: DB_PASSWORD\n  value: {}",
    "<td>Password</td><td>{}</td>",
    "ENV API_TOKEN {}",
    "machine host login me password {}",
    "User: me, Pass: {}",
    "Incorrect API key provided: {}",
    "Password for 'https://me@host': {}",
    "\x1b[1mPassword:\x1b[0m {}",
    "API\xa0key: {}",
    "%22password%22%3A%22{}%22",
    "Contraseña: {}",
    "密码\uff1a{}",
    "seed phrase: apple {} tree",
    "-----BEGIN RSA PRIVATE KEY-----\n{}",
    "zip -P {} a.zip b",
    "7z a -p{} a.7z",
    "ldapsearch -D cn=x -w {}",
    "echo root:{} | chpasswd",
    "gh secret set TOKEN --body {}",
    "npm config set token {}",
    "user:{}@host",
    "connect to admin:a/{}@db.example.com:5432",
    "scp root:{}@10.0.0.1:/x",
    "me:{}@tcp(db:3306)/app",
    "The password's {}",
    "use the password {} for the db",
    "use {} as the admin password",
    '"{}" is my API key',
    "change the db password to {} please",
    "I changed the password from old to {}",
    "the password is set to {}",
    "the password that I gave you yesterday is {}",
    "the token is now {}",
    "my openai key is {}",
    "password ({})",
    "wifi passcode {}",
    "login: admin / {}",
    "creds are admin / {}",
    "username/password: admin / {}",
    "user admin pass {}",
    "| user | password |\n|---|---|\n| me | {} |",
    "user\tpassword\nme\tx\nyou\t{}",
    "Password\n========\n{}",
    "# Password:\n# {}",
    "password: correct horse {}",
    "pass\u200bword: {}",
    "\uff30\uff29\uff2e: {}",
    'auth=("me", "{}")',
    'password = """{}"""',
    '["--password", "{}"]',
    "la contraseña es {}",
    "密码是{}",
]


@pytest.mark.parametrize("template", LABELLED)
def test_a_labelled_credential_is_masked_even_when_it_is_a_plain_word(template):
    assert "swordfish" not in mask(template.format("swordfish"))
    assert "swordfish" not in command_excerpt(template.format("swordfish"), 200)


@pytest.mark.parametrize("text", ["log in with password hunter22", "set the token to hunter22"])
def test_after_a_bare_label_a_value_with_a_digit_is_masked(text):
    assert mask(text) == text.replace("hunter22", "***")


@pytest.mark.parametrize(
    "template",
    [
        "use {} as the password",
        "my openai key is {}.",
        "| user | password |\n|---|---|\n| me | {} |",
        'os.Getenv("DB_PASSWORD_FILE") or "{}"',
        "login: admin / {}",
    ],
)
def test_near_a_label_whatever_does_not_read_as_a_word_is_masked(template):
    assert "Tr0ub4dor" not in mask(template.format("Tr0ub4dor3"))


@pytest.mark.parametrize(
    "text",
    [
        "Sign the token with SHA256 in src/oauth2_flow.py, as SHOP-41 asks",
        "PATH=/bin MEMORY_FILE_PATH=/srv/graph.jsonl TESTS_PASSED=12",
        "npx @acme/key-server@1.20.3",
        "Commit 4be1f09 broke the build",
        "pytest tests/test_token.py::test_expiry",
        f"git show {'1a' * 20}",
        "if token == x",
        "auth: make the tests pass: all of them",
        "Fix the password reset page, the token is expired",
        "Add a password to the form",
        "The password field overflows on Safari",
        "Should passwords be hashed with bcrypt or scrypt?",
        "Refresh the token before the websocket reconnects",
        'git log --author="maria"',
        "rg 'api_key|provider' src/auth",
        "| Key | Action |\n| Enter | Submit |",
        "git clone git@example.org:shop/api.git",
        "mailto:maria@example.org, node:alpine@sha256:abc and npm:left-pad@1.3.0",
        "max_tokens=4096 and tokenizer: fast",
    ],
)
def test_ordinary_prose_is_not_masked(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "secret", ["hunter22", "P@ssw0rd!", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY", "AB12-CD34-EF56-GH78", "48151623"]
)
@pytest.mark.parametrize("template", ["deploy {}", "deploy -x '{}'", "deploy --with={}", "X={} deploy"])
def test_a_command_loses_what_is_not_plainly_harmless(template, secret):
    assert command_excerpt(template.format(secret), 200) == template.format("***")


def test_a_command_loses_a_variables_value_and_an_addresss_query():
    shown = command_excerpt("DB='sword fish' CI=1 curl https://host/hooks/Zx81kQp0aa?t=swordfish", 200)
    assert shown == "DB=*** CI=1 curl https://host/hooks/***?***"


@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p src/auth && sort -u keys.txt",
        "python3 -m pytest -x tests/test_v2.py::test_expiry 2>&1 | tail -20",
        "go test ./... -run TestShadowBranch_PartialDismiss",
        "npm run test:e2e -- --workers=4",
        "git commit -m 'Fix the login page'",
        "git commit -m 'Añadir la página'",
        "curl -s http://127.0.0.1:8000/api/health",
        "sed -n '1047,1105p' ~/code/worktree1/plans/2027-01-02-refunds.md",
        "go test -run TestGetOrCreateSessionID",
        'rg "^def main" $HOME/*.py',
    ],
)
def test_an_ordinary_command_stays_whole(command):
    assert command_excerpt(command, 200) == command


def test_a_cut_does_not_uncover_the_start_of_a_secret():
    for shorten in (excerpt, command_excerpt):
        assert "A1b2" not in shorten("x " * 35 + "A1b2" * 10, 80)


@given(st.text("aZ1 =/'\"-:*\n?", max_size=60), st.integers(0, 40))
def test_any_command_gives_one_line_within_the_limit(command, limit):
    shown = command_excerpt(command, limit)
    assert len(shown) <= limit
    assert "\n" not in shown
