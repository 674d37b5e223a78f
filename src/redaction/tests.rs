//! Every secret here is made up.

use super::Redactor;

fn redact(text: &str) -> String {
    Redactor::new(&[]).redact(text, usize::MAX).text
}

/// In each case, what stands between `«` and `»` must become `mark`, and nothing else may change.
fn assert_replaced(mark: &str, cases: &[&str]) {
    let mut wrong = Vec::new();
    for case in cases {
        let parts = case.split(['«', '»']).enumerate();
        let expected: String = parts
            .map(|(number, part)| if number % 2 == 1 { mark } else { part })
            .collect();
        let redacted = redact(&case.replace(['«', '»'], ""));
        if redacted != expected || redact(&redacted) != redacted {
            wrong.push(format!("{case:?} became {redacted:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn tokens_are_known_by_their_prefix() {
    for prefix in [
        "ghp_",
        "github_pat_",
        "glpat-",
        "sk-ant-api03-",
        "xoxb-1-",
        "hf_",
        "AIza",
    ] {
        let case = format!("Use «{prefix}madeup0123456789madeup». Then go on");
        assert_replaced("[secret]", &[&case]);
    }
    assert_replaced(
        "[secret]",
        &[
            "Revoke «AKIAMADEUPMADEUP7Q»",
            "令牌«ghp_madeup0123456789»已失效",
            "Log in with «eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln»",
            "The key was «q7Zr2LmX9vTb4NcK8wYd1HsF6gPj3AeU/5oRi+Qx»",
            "https://api.telegram.org/bot«123456789:AAmadeupmadeupmadeupmadeupmadeup1»/getMe",
        ],
    );
}

#[test]
fn values_are_known_by_their_name() {
    assert_replaced(
        "[secret]",
        &[
            "password=«hunter»",
            "export DB_PASSWORD=«open_sesame» && run",
            "PGPASSWORD=«s3cret» psql",
            "Set up\n\n+  password: «changeme»\n+  port: 5432",
            "The password: «hunter2» works on staging",
            "The admin password is «Tr0ub4dor&3».",
            "Log in with --password «p@ssword»",
            r#"{"client_secret": "«abcdefghij»", "id": 1}"#,
            r#"-d "{\"password\":\"«letmein»\"}""#,
            "const API_KEY: &str = \"«0a1b2c3d4e»\";",
            "passphrase = '«correct horse battery»'",
            "$config['db_pass'] = '«letmein»';",
            "define('DB_PASSWORD', '«letmein1»');",
            "user.setPassword(\"«letmein1»\")",
            "<password>«letmein»</password>",
            "<add key=\"ClearTextPassword\" value=\"«letmein»\" />",
            "+ - name: DB_PASSWORD\n+   value: «letmein1»",
            "Server=db;User Id=sa;Password=«Let!me1n»;Encrypt=true",
            "//registry.example.com/:_authToken=«0a1b2c3d-0a1b-0a1b»",
            "X-Api-Key: «0a1b2c3d4e5f»",
            "aws_secret_access_key = «madeup/0123456789+madeup»",
            "https://example.com/a?access_token=«0a1b2c3d»&page=2",
            "https://example.com/a?sv=1&sig=«0a1b2c3d4e5f6a7b%3D»",
            "https://example.com/a?token=«short»&key=«abc123»&code=«0a1b2c3d4e5f6a7b»",
            "token: «MadeUpAndWithoutDigits»",
            "Run with --token «abc123» and password=«open.sesame»",
            "The password for the admin account is «letmein1»",
            "Rotate the token «0a1b2c3d4e5f6a7b8c9d»",
            "数据库密码：«abc12345»，请修改",
            "Новый пароль: «qwerty123»",
        ],
    );
}

#[test]
fn secrets_are_known_by_the_syntax_around_them() {
    assert_replaced(
        "[secret]",
        &[
            "Point at postgres://«app:hunter2»@db.example.com/prod",
            "redis://«:p@ss»@cache:6379 and amqp://«a:b/cd»@queue",
            "https://«0a1b2c3d4e5f6a7b»@example.com/a.git",
            "root:«letmein»@tcp(db:3306)/app",
            "curl -H \"Authorization: Bearer «abc123.def»\" -u «admin:letmein» localhost",
            "headers = {'Authorization': 'Basic «YWJjOmRlZg==»'}",
            "Cookie: «theme=dark; sid=0a1b2c3d4e5f»",
            "mysql -u root -p«letmein» app",
            "sshpass -p «letmein» ssh -p 2222 box",
            "https://hooks.slack.com/services/«T0MADEUP1/B0MADEUP1/madeup»",
            "https://discord.com/api/webhooks/«1234/madeup0123456789»",
            "A\n«-----BEGIN RSA PRIVATE KEY-----\nmadeup0123456789\nAb==\n-----END RSA PRIVATE KEY-----»\nB",
            "Cut\n+«-----BEGIN PRIVATE KEY-----\n+madeup0123456789\n+madeup0123456789»\n\nSo it is",
            "Cut off\n\n«madeup0123456789\nAb==\n-----END EC PRIVATE KEY-----»",
        ],
    );
}

#[test]
fn addresses_are_replaced() {
    assert_replaced(
        "[email]",
        &[
            "Reported by «a.person+git@mail.example.co.uk».",
            "Thanks, José <«josé@example.com»> and '«1234@163.com»'",
            "感谢«someone@example.com»的反馈",
            "mailto:«someone@example.com»: it bounces",
            "«1+renovate[bot]@users.noreply.github.com»",
            "https://example.com/?to=«someone%40example.com»",
        ],
    );
}

#[test]
fn ordinary_text_is_unchanged() {
    assert_replaced(
        "",
        &[
            "fix password: reset flow",
            "password: cleanup",
            "auth: support OAuth2 token: refresh it early",
            "Change the password to argon2id, and the token to base64",
            "Add --password option and --token flag (#1234)",
            "Read the password (#12345)",
            "Bump pkg@1.2.3, @scope/pkg@2.0.0-beta.rc, lib@4.x and actions/checkout@v4",
            "Clone git@github.com:owner/name.git or ssh://me@example.com/name",
            "Add icon@2x.png and getty@tty1.service",
            "+@app.route('/')\n+@pytest.mark.slow",
            "Revert 0a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6a7b8c9d",
            "Use 123e4567-e89b-12d3-a456-426614174000 as the id",
            "Rename AbstractSingletonProxyFactoryBean2Test in src/main/java/Foo2",
            "Use npm_config_registry, hf_hub_download and sk-learn-compatible names",
            "token: ${{ secrets.GITHUB_TOKEN }} and password=$DB_PASSWORD",
            "Do\n+password = getpass()\n+token = self.token\n+  password: String,\n+id-token: write",
            "Call login(password=password, token=None), with max_tokens=4096",
            "Send Authorization: Bearer <token>, as the Authorization: header says",
            "Parse ftp://user:password@host and https://${USER}:${TOKEN}@host",
            "See https://example.com:8080/@scope/pkg and https://example.com/webhooks/getting-started",
            "https://docs.example.com/d/q7Zr2LmX9vTb4NcK8wYd1HsF6gPj3AeU/edit",
            "integrity sha512-q7Zr2LmX9vTb4NcK8wYd1HsF6gPj3AeU==",
            "Accept files that start with -----BEGIN PRIVATE KEY----- as well",
            "--- PASS: TestParse2 (0.01s) in PWD=/home/build",
            "Call FindMinPrepLogUsedByEachMemTable() once",
            "Send Proxy-Authorization, WWW-Authenticate and the like",
            "Add a login to redis-cli with the -a switch",
            "Run check -u https://example.com and set fastcgi_pass 127.0.0.1;",
            "Rename --bearer to --oauth2-bearer, and PastToken -> LowerClientToken",
            "docker run -u 1000:1000 -p 8080:80",
        ],
    );
}

#[test]
fn a_secret_across_the_cut_is_replaced_and_one_beyond_it_is_not_counted() {
    let text = "é a@example.com b@example.com";
    let redacted = Redactor::new(&[]).redact(text, 5);
    assert_eq!(redacted.text, "é [email]");
    assert_eq!(redacted.replaced, 1);
    assert_eq!(Redactor::new(&[]).redact("éééé", 3).text, "ééé");
}

#[test]
fn own_secrets_are_replaced_unless_they_are_short_words() {
    let own = ["Bearer plainwords", "ollama"].map(str::to_owned);
    let redacted = Redactor::new(&own).redact("Give ollama token=plainwords, plainwords", 100);
    assert_eq!(redacted.text, "Give ollama token=[secret], [secret]");
    assert_eq!(redacted.replaced, 2);
}
