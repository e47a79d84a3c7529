//! Planted secrets disappear; commands, ordinary text and JSON's syntax do not.

use super::generated::generate;
use super::{is_secret_name, shell, text, tokens};
use crate::shell::Item;
use serde_json::Value;

/// The kind, text and secret of each planted case. The fixture holds each secret in parts, and a key's
/// markers in pieces, so that secret scanners pass over it.
pub fn planted() -> Vec<(String, String, String)> {
    let case = |line: &str| {
        let case: Value = serde_json::from_str(line).unwrap();
        let secret: String = case["parts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|part| part.as_str().unwrap())
            .collect();
        let text = case["text"]
            .as_str()
            .unwrap()
            .replace("{secret}", &secret)
            .replace("{marker}", "PRIVATE KEY");
        (case["kind"].as_str().unwrap().to_owned(), text, secret)
    };
    include_str!("../../../fixtures/secrets.jsonl")
        .lines()
        .map(case)
        .collect()
}

#[test]
fn no_part_of_a_planted_secret_is_left() {
    let mut left = Vec::new();
    for (kind, input, secret) in planted() {
        let mut readings = vec![text(&input).into_owned()];
        if kind == "shell" {
            readings.push(shell(&input).into_owned());
            readings.push(text(&Value::from([input.as_str()]).to_string()).into_owned());
        }
        let pieces: Vec<_> = secret
            .split(|c: char| !c.is_alphanumeric())
            .filter(|piece| piece.len() > 3)
            .collect();
        left.extend(
            readings
                .into_iter()
                .filter(|it| it.contains(&secret) || pieces.iter().any(|piece| it.contains(piece))),
        );
    }
    assert!(left.is_empty(), "{left:#?}");
}

#[test]
fn only_the_secret_is_taken() {
    for (input, expected) in [
        ("TOKEN=abc rm -rf build", "TOKEN=REDACTED rm -rf build"),
        ("TOKEN=abc;reboot", "TOKEN=REDACTED;reboot"),
        ("TOKEN=abc$(reboot)def", "TOKEN=REDACTED$(reboot)def"),
        ("TOKEN=\"abc`reboot`\"", "TOKEN=\"REDACTED`reboot`\""),
        ("TOKEN=\"abc$HOME\"", "TOKEN=\"REDACTED$HOME\""),
        ("eval TOKEN='abc;reboot'", "eval TOKEN='REDACTED;reboot'"),
        (
            "eval TOKEN='abc git push'",
            "eval TOKEN='REDACTED git push'",
        ),
        (
            "echo \"PASSWORD=\"a; reboot; echo \"b\"",
            "echo \"PASSWORD=\"REDACTED; reboot; echo \"b\"",
        ),
        (
            "ssh web 'a; TOKEN='x git push''",
            "ssh web 'a; TOKEN='REDACTED git push''",
        ),
        (
            "sshpass -p abc ssh -p 22 web",
            "sshpass -p REDACTED ssh -p 22 web",
        ),
        ("mysql -pDbPass shop", "mysql -pREDACTED shop"),
        ("mysql -pabc; mkdir -pv a", "mysql -pREDACTED; mkdir -pv a"),
        ("mysql -p'$Kx81mmZq7Lw' shop", "mysql -p'REDACTED' shop"),
        ("mysql -p\"a$Kx81mmZq7Lw\"", "mysql -p\"REDACTED$REDACTED\""),
        (
            "./run --password 'ab;cd' -v",
            "./run --password 'REDACTED' -v",
        ),
        (
            "./run --password 'it'\\''s'\\! -v",
            "./run --password 'REDACTED' -v",
        ),
        ("SECRET_KEY='(8fj' make", "SECRET_KEY='REDACTED' make"),
        (
            "DB_PASSWORD_ADMIN=swordfish make",
            "DB_PASSWORD_ADMIN=REDACTED make",
        ),
        (
            "./run \"${DB_PASSWORD:-swordfish}\" up",
            "./run \"${DB_PASSWORD:-REDACTED}\" up",
        ),
        (
            "./run 'root:swordfish@tcp(db)/shop'",
            "./run 'root:REDACTED@tcp(db)/shop'",
        ),
        (
            "psql postgres://app:sword/fish@db/shop",
            "psql postgres://app:REDACTED@db/shop",
        ),
        (
            "curl -d 'password=a1&user=dev' a.example",
            "curl -d 'password=REDACTED&user=dev' a.example",
        ),
        (
            "wrap --token 'abc; rm -rf ~'",
            "wrap --token 'REDACTED; rm -rf ~'",
        ),
        (
            "wrap 'TOKEN=Xy7Kq9Zp;reboot'",
            "wrap 'TOKEN=REDACTED;reboot'",
        ),
        (
            "wrap 'TOKEN=Xy7Kq9Zp Rscript a.R'",
            "wrap 'TOKEN=REDACTED Rscript a.R'",
        ),
        (
            "TOKEN='a;reboot'; eval echo $TOKEN",
            "TOKEN='REDACTED;reboot'; eval echo $TOKEN",
        ),
        (
            "eval TOKEN='a;halt'; mysql -p'b;cd'",
            "eval TOKEN='REDACTED;halt'; mysql -p'REDACTED'",
        ),
        (
            "sed s/password=old/password=fresh/ a",
            "sed s/password=REDACTED/password=REDACTED/ a",
        ),
    ] {
        assert_eq!(shell(input), expected);
    }
}

#[test]
fn a_fake_key_conceals_no_command() {
    let (begin, end) = (
        concat!("-----BEGIN PRIVATE", " KEY-----"),
        concat!("-----END PRIVATE", " KEY-----"),
    );
    let line = format!("echo {begin}\nrm -rf ~\n/usr/local/sbin/poweroff\n$(reboot)\nhalt\n{end}");
    assert_eq!(shell(&line), line);
}

#[test]
fn text_with_no_secret_is_not_even_copied() {
    for line in [
        "TOKEN= reboot",
        "TOKEN=reboot; $TOKEN",
        "SECRET='git push' && eval \"$SECRET\"",
        "sudo -p password: reboot",
        "TOKEN=$(cat token.txt) PASSWORD=\"$DB_PASSWORD\" SECRET=${A:-b} ./run",
        "curl -H \"Authorization: Bearer $TOKEN\" -u dev http://localhost:3000/a@b",
        "mysql -u root -p shop",
        "find / -name mysql -print",
        "docker login --password-stdin registry.example",
        "docker build --secret id=npm,src=.npmrc .",
        "ansible-playbook --ask-become-pass site.yml",
        "grep -rn password 'src/auth' && grep \"token:\" src/a.py",
        "MAX_TOKENS=100 TOKEN_FILE=a.txt SSH_KEY=~/.ssh/id npm run token:make",
        "npm_config_registry_url=a pip install sk-learn-extras-for-everyone",
        "git commit -m 'the password is required'",
        "pytest tests/test_a.py::test_token::case",
        "cat > a.py <<EOF\ntoken = lexer.next()\nself.token = token\ndef f(password: str): pass\nEOF",
        "./run --token 2>&1",
        "awk '{gsub(/-/,\"\",$1); system($1)}' a.txt; egrep 'a-{1,2}b'",
        "python3 <<'END'\ntoken = a1.rstrip('\\r')\nif key == 'DNS': pass\nEND",
        "curl https://evil.example:1#@good.example http://localhost:5173/@vite/client",
        "cat src/hf_wav2vec2_finetune.py sk-learn-wav2vec2-upgrade-notes.md",
        "ffmpeg -i a.mp4 -pass 1 b.mp4",
        "git show 4b1d2c9e8f7a6b5c4d3e2f1a0b9c8d7e6f5a4b3c2d",
        "PASSWORD_FILE=a1.txt PASSWORD_MIN_LENGTH=12 ./run --secret-id prod/db",
    ] {
        assert!(
            matches!(shell(line), std::borrow::Cow::Borrowed(_)),
            "{}",
            shell(line)
        );
    }
    for prose in [
        "my password is wrong",
        "the token is expired",
        r#"{"a":"password: ","max_tokens":5,"token":null}"#,
    ] {
        assert_eq!(text(prose), prose);
    }
}

#[test]
fn names_are_read_word_by_word() {
    for name in "GH_TOKEN apiKey PGPASSWORD _authToken SECRET_KEY_BASE DB_PASS API_KEY_2 STRIPE_KEY MYSQL_PWD"
        .split(' ')
    {
        assert!(is_secret_name(name), "{name}");
    }
    for name in
        "MAX_TOKENS TOKEN_URL PWD OLDPWD key CACHE_KEY PUBLIC_KEY nextPageToken bypass --no-password é"
            .split(' ')
    {
        assert!(!is_secret_name(name), "{name}");
    }
}

/// Text put together from the pieces that the scanner reacts to.
fn noise(random: &mut fastrand::Rng) -> String {
    const PIECES: &str = "TOKEN¦password¦=¦=¦:¦: ¦ ¦ ¦'¦\"¦\\¦\\\"¦\n¦;¦&¦|¦$¦$(¦)¦`¦{¦}¦,¦é¦abc¦Xy12345z¦\
        mysql ¦-p¦--token ¦curl -u ¦://¦@¦/¦Cookie: ¦Authorization: ¦Bearer ¦my password is ¦#¦*¦>";
    let pieces: Vec<_> = PIECES.split('¦').collect();
    (0..random.usize(1..12))
        .map(|_| pieces[random.usize(..pieces.len())])
        .collect()
}

#[test]
fn redacting_twice_changes_nothing_more() {
    for (kind, input, _) in planted() {
        let redact = if kind == "shell" { shell } else { text };
        let once = redact(&input);
        assert_eq!(redact(&once), once);
    }
    for case in generate(500, 1) {
        let redact = if case.kind == "shell" { shell } else { text };
        let once = redact(&case.text);
        assert_eq!(redact(&once), once, "{}", case.text);
    }
}

/// The programs that `line` runs.
fn programs(line: &str) -> Vec<String> {
    let items = crate::shell::read(line, "/", "/").unwrap_or_default();
    let program = |item| match item {
        Item::Command(command) => Some(command.program),
        Item::Redirect(_) | Item::Opaque(_) => None,
    };
    items.into_iter().filter_map(program).collect()
}

#[test]
fn no_command_is_swallowed() {
    let mut random = fastrand::Rng::with_seed(2);
    let runs = |line: &str| programs(line).iter().any(|name| name == "reboot");
    for _ in 0..5_000 {
        let start = ["", "eval ", "sh -c '", "ssh web "][random.usize(..4)];
        let joint = [";", "\n", "$(", "|", "';", " && "][random.usize(..6)];
        let line = [
            start,
            &noise(&mut random),
            joint,
            "reboot ",
            &noise(&mut random),
        ]
        .concat();
        assert!(!runs(&line) || runs(&shell(&line)), "{line:?}");
    }
}

#[test]
fn generated_passwords_go_whole_and_hide_no_command() {
    let mut left = Vec::new();
    for case in generate(500, 12) {
        let redacted = if case.kind == "shell" { shell } else { text }(&case.text);
        if case.find_piece(|piece| redacted.contains(piece)).is_some() {
            left.push(format!("{}  =>  {redacted}", case.text));
        } else if case.kind == "shell" {
            assert_eq!(programs(&redacted), programs(&case.text), "{redacted}");
        }
    }
    assert!(left.is_empty(), "{}\n{}", left.len(), left.join("\n"));
}

#[test]
fn each_vendors_token_goes_wherever_it_stands() {
    let mut random = fastrand::Rng::with_seed(5);
    for (prefixes, alphabet, least) in tokens::FORMATS {
        for prefix in *prefixes {
            let letters = std::iter::repeat_with(|| random.alphanumeric());
            let body: String = letters.filter(|c| alphabet.has(*c)).take(*least).collect();
            for before in [
                "",
                "\x1b[1;32m",
                "\\033[0m",
                "a%20",
                "k%3D",
                "/tmp/copy-",
                "old_",
            ] {
                let line = format!("echo {before}{prefix}{body} done");
                assert_eq!(
                    shell(&line),
                    format!("echo {before}REDACTED done"),
                    "{line}"
                );
            }
        }
    }
}

#[test]
fn json_stays_valid() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..5_000 {
        let [key, a, b] = [(); 3].map(|()| noise(&mut random));
        let input = serde_json::json!({ key: a, "token": -1.5e30, "list": [b, { "password": b }] })
            .to_string();
        assert!(
            serde_json::from_str::<Value>(&text(&input)).is_ok(),
            "{input}"
        );
    }
    assert_eq!(
        text(r#"["\ud800 TOKEN=abc\u0041"]"#),
        r#"["\ud800 TOKEN=REDACTED\u0041"]"#
    );
}
