"""What is masked in a text, and what is left alone. Every secret here is invented."""

import json
import random
import re

import pytest

from narrative.reading.masking import cues, masked_text

BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7FAKEFAKEFAKE"
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))

# What is to be masked stands between « and ».
SECRETS = [
    "password=«sesame» user=al",
    "DB_PASSWORD=«a,b;c&d)e» next",
    "user=al,password=«x»,role=admin",
    "Server=db;Pwd=«p@ss.word»;Database=app",
    "(password=«sesame»)",
    "password: «sesame»",
    "passwd = «sesame»",
    'password="«open sesame»" user=al',
    "password='«open sesame»' user=al",
    r'password="«say \"open\" twice»" user=al',
    "{'accessToken': '«open sesame»', 'n': 1}",
    ':password => "«open sesame»"',
    "<password>«sesame»</password>",
    "user[password]=«sesame»&user[name]=al",
    "GET /reset?token=«abc%2Fdef»&page=2 HTTP/1.1",
    '"GET /v1?key=«abcdef»&sig=«xyz»" 200',
    "GET /?next=%2Fa%3Faccess_token%3D«abcdef» HTTP/1.1",
    "GET /a?X-Amz-Signature=«abcdef»&b=1",
    "AWS_SECRET_ACCESS_KEY=«wJal/rXUtn+FEMI» set",
    "SECRET_KEY_BASE=«abc» client_secret=«abc» apiKey=«abc» PGPASSWORD=«abc» db_pass=«abc»",
    "X-Api-Key: «abcdef»",
    "API key: «abcdef»",
    "Authorization: Bearer «abc.def» from 10.0.0.1",
    "Authorization: Basic «YWw6c2VzYW1l»",
    'Authorization: «Digest username="al", response="6629fae4"»',
    "Cookie: «theme=dark; sid=abcdef» sent",
    "Set-Cookie: «sid=abcdef; Path=/»",
    'headers={"Authorization":["«Token abc»"]}',
    "run --password «sesame» --verbose",
    "run --db-password=«sesame» --token '«open sesame»'",
    'args=["--password", "«sesame»", "-v"]',
    "mysql -u root -p«sesame» app",
    "curl -u al:«sesame» https://example.org",
    "CREATE USER al IDENTIFIED BY '«sesame»'",
    "set password «FAKEsesame» for Al",
    "the password is «hunter22»",
    "postgres://app:«p@ss/w0rd»@db.example.org:5432/prod",
    'PASSWORD_PROD=«abc» api_token_v2=«a"bcde» paid=«4111111111111111» al:«sesame»@tcp(db)/app',
    "redis://:«sesame»@cache:6379",
    "sent bearer «abc123def456»",
    "got «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.FAKE-sig_1» back",
    "used «ghp_FAKEfake0123456789» and «AKIAFAKEFAKEFAKE0123» and «xoxb-12345-FAKEfake»",
    "used «sk-proj-FAKEfake0123456789» and «sk_live_FAKEfake0123»",
    "paid by «4111111111111111», «5500 0055 5555 5559» or «3782-822463-10005».",
    f"key {BEGIN}\n«{BODY}»\n«{BODY}»\n«AbC=»\n{END}\nnext line",
    f"10:00 a: {BEGIN}\n10:00 a: «{BODY}»\n10:00 a: «AbC=»\n10:00 a: {END}",
    f"{BEGIN}\n«{BODY}»\n10:00 cut short",
    f"{BEGIN}« {BODY} {BODY} »{END} done",
    # Any scheme
    "Authorization: «SSWS Fk7vTr4mXk92» from al",
    "authorization: «Api-Key sesame» from al",
    "cookie: «theme=dark; sid=sesame» sent",
    "map[Authorization:[«Token sesame»] Accept:[*/*]]",
    # Escaped marks
    "GET /a?user%5Bpassword%5D=«ab%20cd%3Def»&a=1",
    "%7B%22password%22%3A+%22«open%20sesame»%22%2C%22n%22%3A1%7D",
    "{&quot;token&quot;: &quot;«open sesame»&quot;} password=&#39;«open sesame»&#39;",
    r"{\x22password\x22:\x22«open sesame»\x22}",
    # Any word of a name
    "STRIPE_KEY=«sesame» DB_PW=«sesame» DBPASS=«sesame» GITHUB_PAT=«sesame» psk=«sesame»",
    "PASSWORD_DB=«sesame» VAULT_SECRET_ID=«sesame» tokenGithub=«Fk7vTr4mXk92»",
    "GET /cb?code=«Fk7vTr4mXk92»&jwt=«sesame» X-Auth: «Fk7vTr4mXk92» maps_key=«Fk7vTr4mXk92»",
    # Separators and wrappers
    "password  = «sesame» secret := «sesame» token -> «sesame» --api-key  «sesame»",
    'password: Some("«sesame»") pwd=[«sesame»] <secret><![CDATA[«sesame»]]></secret>',
    '<wsse:Password Type="Text">«sesame»</wsse:Password>',
    # Pairs and containers
    '[{"name":"DB_PASSWORD","value":"«sesame»"},{"name":"HOME","value":"/root"}]',
    '<add key="ApiKey" value="«sesame»"/> <name>password</name><value>«sesame»</value>',
    '{"key":"password","value":{"stringValue":"«sesame»"}}',
    "[(b'x-api-key', b'«Fk7vTr4mXk92»'), ('Authorization', '«Bot sesame»')]",
    '{"secrets":{"db":"«sesame»","more":["«a ] b»"],"n":1},"tokens":["«sesame»"],"m":"ok"}',
    "auth=('«al»', '«sesame»') secrets: {«db: sesame»} tokens=[«sesame»]",
    "ParameterKey=APIToken12,ParameterValue=«sesame»",
    # Commands and URLs
    "docker login -u al -p «sesame» example.org",
    "redis-cli -h cache -a «sesame» ping",
    "mariadb -uroot -p«sesame» shop; curl -ual:«sesame» x; keytool -storepass «sesame»",
    "IDENTIFIED WITH mysql_native_password BY '«sesame»'",
    "jdbc:oracle:thin:scott/«tiger»@db.example.org:1521/orcl via al:«sesame»@proxy:3128",
    "url=postgres%3A%2F%2Fal%3A«sesame»%40db%2Fx https://x-access-token:«sesame»@example.org/a",
    "https://discord.com/api/webhooks/123456789012/«FAKEfake0123456789abcdef»",
    # Prose
    "bad password for al: «hunter22», PIN: «4711»",
    "API key provided: «Fk7vTr4mXk92» and invalid token '«Fk7vTr4m»'",
    "the password for user al is «hunter22»",
    "Wrong password for al: «hunter22»",
    "Incorrect password for al: «hunter22»",
    "auth.github=«Fk7vTr4mXk92Qz» app.auth.code: «Fk7vTr4mXk92Qz»",
    "shop.auth.Password: «sesame» was tried",
    "Failed password for al: «sesame», Failed password for invalid user al2: «x»",
    "cc_«4012888888881881» cc: «30569309025904» creditCard=«30569309025904»",
    "pay card-«3056-930902-5904» ok",
    "pay cc-«4012888888881881» ok",
    "mot_de_passe=«sesame» motDePasse: «sesame» mdp=«sesame»",
    "got token: «qzkwvbnxrtplmd» just now",
    # Cards of any length, where they are named
    "pan=«30569309025904» card=«4917610000000000003» POST /cards/«4012888888881881»",
]
HARMLESS = [
    "Failed password for root from 10.0.0.1 port 22 ssh2",
    "POST /carts/160865cc-6234-2350-6675-595dd95171f3",
    "Accepted publickey for al; password changed for al; password authentication failed",
    "tokens=512 max_tokens=100 token_count=7 tokenizer=bpe bypass=1 author=al key=user:1",
    "root@host root@db.example.org getty@tty1.service user@1000.service al@db-1 logo@2x.png",
    "ssh://al@example.org git@github.com:a/b.git al@10.0.0.1 lodash@4.17.21",
    "sudo: al : TTY=pts/0 ; PWD=/home/al ; USER=root",
    "open /etc/passwd: busy; passwd: pam_unix(passwd:chauthtok): done",
    "cannot refresh token: connection refused; auth: started; first pass: done",
    "missing bearer token; Basic authentication failed; Unexpected token '<'",
    "http://example.org:8080/a?to=x http://[::1]:80/",
    "at 1709251200000 or 1709251200000004 or 2403011000001235, order_id=4111111111111111",
    "4111111111111112 0.4111111111111111 blk_4111111111111111 task-12345678901234567890123",
    '{"password":null,"token":"","secret":false,"credentials":{"n":1},"m":"password=","n":1}',
    "run --password --verbose",
    "get token: x509: unknown; hash password: bcrypt: too long; parse token: EOF",
    "[CommitProcessor:1:NIOServerCnxn@180] in:SSLSocketImpl@6d06d69c",
    'fetch token: dial tcp; get secret: secrets "db"; token: Post "https://a/token": EOF',
    "invalid password: too short; authorization: user al lacks it; secret myAppConfig not found",
    "http://secret:8200/v1 vault-secret:8200 HTTP/web01.example.org@EXAMPLE.ORG",
    "tests pass=118 max_token=4096 per_token=0.002 pin=17 failed_password=1200 auth=failed",
    "secret_name=db token_type=opaque PASSWORD_FILE=/run/a sort_key=name ?code=404",
    "com.shop.TokenService: user42 left; token sent to web01.example.org",
    "mysqld -port x; mkdir -p a; ssh -p 22 db; docker run -u www-data:www-data img",
    '{"tokens":{"input":5},"fields":["token","user"],"max_tokens":4096}',
    '{"msg": "give --password", "level": "error", "m": "bad token", "n": "abc123"}',
]


@pytest.mark.parametrize("marked", SECRETS)
def test_a_secret_is_masked_and_nothing_else(marked):
    right = re.sub("«.*?»", "***", marked)
    assert masked_text(re.sub("[«»]", "", marked)) == right
    assert masked_text(right) == right


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_stays(text):
    assert masked_text(text) == text


@pytest.mark.parametrize("layers", [1, 2, 3])
@pytest.mark.parametrize("marked", SECRETS)
def test_json_stays_valid_in_any_number_of_layers(marked, layers):
    text = re.sub("[«»]", "", marked)
    for _ in range(layers):
        text = json.dumps({"log": text + "\n", "n": 1})
    text = masked_text(text)
    for _ in range(layers):
        record = json.loads(text)
        assert record["n"] == 1
        text = record["log"]
    assert not [
        secret for secret in re.findall("«(.*?)»", marked) if len(secret) > 3 and secret in text
    ]


@pytest.mark.parametrize("value", ['a "b" c\\', ",}", 1234, 4111111111111111, ["ab", "cd"]])
def test_a_value_in_json_is_masked_whole(value):
    inner = json.dumps({"password": value, "n": 1})
    right = {"password": ["***", "***"] if isinstance(value, list) else "***", "n": 1}
    assert json.loads(masked_text(inner)) == right
    assert json.loads(json.loads(masked_text(json.dumps(inner)))) == right


def test_an_address_has_one_alias_however_it_is_written():
    alias = masked_text("jo.o'neil+a@example.org")
    assert re.fullmatch(r"email-\d{12}", alias) and alias != masked_text("jo@example.org")
    text = (
        r"<Jo.O'Neil+a@Example.org>, to%3Djo.o'neil%2Ba%40example.org&x \njo.o'neil+a@example.org."
    )
    assert masked_text(text) == rf"<{alias}>, to%3D{alias}&x \n{alias}."


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("ann@example.com-- retry", "-- retry"),
        ("root@example.com", ""),
        ("иван@пример.рф", ""),
        ("ann&#64;example.co.uk.", "."),
        ("ann@example.com_invoice.pdf", "_invoice.pdf"),
        ("ann@corp.local", "@corp.local"),
        ("deploy@web01.example.org", "@web01.example.org"),
        ("ann@example.com:cart/1", "@example.com:cart/1"),
    ],
)
def test_an_address_is_masked_and_what_may_be_a_host_stays(text, rest):
    shown = masked_text(text)
    assert re.fullmatch(r"email-\d{12}" + re.escape(rest), shown) and masked_text(shown) == shown


def test_doubled_quotation_marks_of_a_csv_line_are_marks():
    line = '9,"{""password"": ""%s"", ""n"": 1} token=""%s"""'
    assert masked_text(line % ("open sesame", "open sesame")) == line % ("***", "***")


def test_a_w3c_log_names_its_secret_columns_once():
    log = "#Fields: time cs(Cookie) sc-status\n09:00 %s 200\n09:01 - 200\n#Fields: time s-ip\n9 ::1"
    assert masked_text(log % "sid=sesame;+a=b") == log % "***"


def test_a_line_of_a_key_is_masked_in_a_cell_of_its_own():
    assert masked_text(BODY) == "***" and masked_text("0a" * 32) == "0a" * 32


def test_no_cue_is_missed_at_any_place(monkeypatch):
    monkeypatch.setattr(cues, "_BLOCK", 4)
    monkeypatch.setattr(cues, "_STRETCH", 22)
    rng = random.Random(0)
    for _ in range(200):
        data = "".join(rng.choices(["Token", "tok", "@", " ", "ab"], k=rng.randrange(30))).encode()
        right = [(m.start(), int(m[0] == b"@")) for m in re.finditer(b"Token|@", data)]
        assert list(cues.cued(data, ("token", "@"))) == right


def test_any_text_keeps_its_lines_and_leaves_its_record_valid():
    rng = random.Random(0)
    pieces = [*"\"'\\\n =:,;&[]{}@/", "password", "token=", "Cookie: ", "://a:", "b.org", "abc123"]
    pieces += ["%22", "&quot;", '""', "value", "tokens", " -u ", " is ", "card ", "identified by "]
    pieces += [
        "password=",
        '"secret":',
        "--token ",
        "Bearer ",
        "4111111111111111",
        BEGIN,
        END,
        BODY,
    ]
    for _ in range(3000):
        texts = ["".join(rng.choices(pieces, k=rng.randrange(8))) for _ in range(3)]
        assert masked_text(texts[0]).count("\n") == texts[0].count("\n")
        record = json.dumps({"a": texts[0], "b": texts[1:], "n": 1}, separators=(",", ":"))
        assert json.loads(masked_text(record))["n"] == 1, record
