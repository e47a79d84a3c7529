//! Seeded passwords of any printable characters, quoted as people quote them, in each place where people
//! put them. The tests of the real binary use these too.

use serde_json::Value;

/// Whether a form is a shell line, a prompt or a tool's arguments, and the form. `{word}` is the password
/// as one shell word, `{single}` and `{double}` as it stands between such quotes, `{json}` as a JSON string,
/// and `{raw}` as it is.
const FORMS: &[(&str, &str)] = &[
    ("shell", "mysql -u root -p{word} shop"),
    ("shell", "SECRET_KEY={word} ./manage.py check"),
    ("shell", "export DB_PASSWORD_ADMIN={word}; ./migrate"),
    ("shell", "DB_PASSWORD=\"{double}\" ./migrate"),
    ("shell", "./migrate ${DB_PASSWORD:-{word}} up"),
    (
        "shell",
        "docker run -e 'MYSQL_ROOT_PASSWORD={single}' mysql",
    ),
    ("shell", "./migrate -dsn 'root:{single}@tcp(db)/shop' up"),
    (
        "shell",
        "psql 'postgres://app:{single}@db.example/shop' -f a.sql",
    ),
    (
        "shell",
        "aws secretsmanager create-secret --name a --secret-string {word}",
    ),
    ("shell", "twine upload -u dev -p {word} dist/a.whl"),
    ("shell", "docker login -u dev --password-stdin <<< {word}"),
    (
        "shell",
        "echo {word} | docker login -u dev --password-stdin",
    ),
    ("shell", "./deploy --password={word} --verbose"),
    ("shell", "curl -u 'dev:{single}' https://api.example"),
    ("shell", "curl -H 'X-Api-Key: {single}' https://api.example"),
    (
        "shell",
        "curl -d '{\"password\": {single-json}}' https://api.example",
    ),
    ("shell", "bash -c 'mysql -p{single-word} shop'"),
    ("shell", "./configure <<'EOF'\nDB_PASSWORD={raw}\nEOF"),
    (
        "json",
        "{\"args\": [\"--password\", {json}, \"--verbose\"]}",
    ),
    ("json", "{\"user\": \"dev\", \"password\": {json}}"),
    ("prompt", "here's my API key: {raw}"),
    ("prompt", "**Password:** {raw}\nNow log in."),
    ("prompt", "my password is {raw} so log in"),
];

/// One password in its place.
pub struct GeneratedSecret {
    pub kind: &'static str,
    pub text: String,
    pub password: String,
}

impl GeneratedSecret {
    /// Eight characters of the password that are `found`, as they are or escaped for JSON.
    pub fn find_piece(&self, found: impl Fn(&str) -> bool) -> Option<&str> {
        let escape = |it: &str| it.replace('\\', "\\\\").replace('"', "\\\"");
        let mut pieces =
            (8..=self.password.len()).filter_map(|end| self.password.get(end - 8..end));
        pieces.find(|it| found(it) || found(&escape(it)) || found(&escape(&escape(it))))
    }
}

pub fn generate(count: usize, seed: u64) -> Vec<GeneratedSecret> {
    let mut random = fastrand::Rng::with_seed(seed);
    let single = |text: &str| text.replace('\'', "'\\''");
    let case = |&(kind, form): &(&'static str, &str)| {
        let length = random.usize(12..=40);
        let password: String = (0..length).map(|_| random.char(' '..='~')).collect();
        let password = password.trim().to_owned();
        let (word, json) = (
            format!("'{}'", single(&password)),
            Value::from(&*password).to_string(),
        );
        let mut double = password.clone();
        for mark in ["\\", "\"", "$", "`"] {
            double = double.replace(mark, &format!("\\{mark}"));
        }
        let fillings = [
            ("{single-word}", single(&word)),
            ("{single-json}", single(&json)),
            ("{single}", single(&password)),
            ("{word}", word),
            ("{double}", double),
            ("{json}", json),
            ("{raw}", password.clone()),
        ];
        let filled =
            |(gap, text): &(&str, String)| form.contains(gap).then(|| form.replace(gap, text));
        GeneratedSecret {
            kind,
            text: fillings.iter().find_map(filled).unwrap(),
            password,
        }
    };
    FORMS.iter().cycle().take(count).map(case).collect()
}
