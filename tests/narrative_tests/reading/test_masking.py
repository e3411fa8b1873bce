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
]
HARMLESS = [
    "Failed password for root from 10.0.0.1 port 22 ssh2",
    "Accepted publickey for al; password changed for al; password authentication failed",
    "tokens=512 max_tokens=100 token_count=7 tokenizer=bpe bypass=1 author=al key=user:1",
    "root@host root@db.example.org getty@tty1.service user@1000.service al@db-1 logo@2x.png",
    "ssh://al@db.example.org git@github.com:a/b.git al@10.0.0.1 lodash@4.17.21",
    "sudo: al : TTY=pts/0 ; PWD=/home/al ; USER=root",
    "open /etc/passwd: busy; passwd: pam_unix(passwd:chauthtok): done",
    "cannot refresh token: connection refused; auth: started; first pass: done",
    "missing bearer token; Basic authentication failed; Unexpected token '<'",
    "http://example.org:8080/a?to=x http://[::1]:80/",
    "at 1709251200000 or 1709251200000004 or 2403011000001235, order_id=4111111111111111",
    "4111111111111112 0.4111111111111111 blk_4111111111111111 task-12345678901234567890123",
    '{"password":null,"token":"","secret":false,"credentials":{"n":1},"m":"password=","n":1}',
    "run --password --verbose",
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
    right = {"password": ["***"] if isinstance(value, list) else "***", "n": 1}
    assert json.loads(masked_text(inner)) == right
    assert json.loads(json.loads(masked_text(json.dumps(inner)))) == right


def test_an_address_has_one_alias_however_it_is_written():
    alias = masked_text("jo.o'neil+a@example.org")
    assert re.fullmatch(r"email-\d{12}", alias) and alias != masked_text("jo@example.org")
    text = (
        r"<Jo.O'Neil+a@Example.org>, to%3Djo.o'neil%2Ba%40example.org&x \njo.o'neil+a@example.org."
    )
    assert masked_text(text) == rf"<{alias}>, to%3D{alias}&x \n{alias}."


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
