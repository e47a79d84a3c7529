//! Vendors' tokens, which are known by their prefixes wherever they stand.
//!
//! The prefixes and alphabets agree with the formats in gitleaks' default rules, where it has one. A least
//! length is often below the real one, so that a token that was cut short still goes.

use super::shape::{leading, looks_random};
use std::ops::Range;

/// No token is shorter, so most words are passed over on their length.
const SHORTEST: usize = 16;

/// The characters of a token after its prefix.
#[derive(Clone, Copy)]
pub(super) enum Alphabet {
    Hex,
    /// Capitals and digits.
    Upper,
    /// Letters and digits.
    Alphanumeric,
    /// Letters, digits, `_` and `-`.
    Word,
    /// As `Word`, with `.` and `=`.
    Dotted,
    /// As `Word`, with `+`, `/` and `=`.
    Base64,
}

use Alphabet::{Alphanumeric, Base64, Dotted, Hex, Upper, Word};

/// Each vendor's prefixes, with the alphabet and the least length of what follows them.
#[rustfmt::skip]
pub(super) const FORMATS: &[(&[&str], Alphabet, usize)] = &[
    /* 1Password */ (&["ops_eyJ"], Base64, 40),
    /* 1Password */ (&["A3-"], Word, 36),
    /* Adobe */ (&["p8e-"], Alphanumeric, 32),
    /* age */ (&["AGE-SECRET-KEY-1"], Upper, 40),
    /* Airtable */ (&["pat"], Dotted, 79),
    /* Alibaba */ (&["LTAI"], Alphanumeric, 16),
    /* Anthropic, OpenAI and others */ (&["sk-"], Word, 20),
    /* Artifactory */ (&["AKCp", "cmVmd"], Alphanumeric, 50),
    /* Atlassian */ (&["ATATT", "ATCTT"], Dotted, 20),
    /* AWS */ (&["AKIA", "ASIA", "ABIA", "ACCA"], Upper, 16),
    /* AWS */ (&["A3T"], Upper, 17),
    /* AWS Bedrock */ (&["ABSK", "bedrock-api-key-"], Base64, 40),
    /* Brevo */ (&["xkeysib-"], Word, 32),
    /* Buildkite */ (&["bkua_"], Alphanumeric, 32),
    /* CircleCI */ (&["CCIPAT_"], Word, 32),
    /* ClickHouse */ (&["4b1d"], Alphanumeric, 38),
    /* Clojars */ (&["CLOJARS_"], Alphanumeric, 40),
    /* Cloudflare */ (&["v1.0-"], Word, 100),
    /* Databricks */ (&["dapi"], Hex, 32),
    /* Defined Networking */ (&["dnkey-"], Dotted, 40),
    /* DigitalOcean */ (&["dop_v1_", "doo_v1_", "dor_v1_"], Alphanumeric, 32),
    /* Docker */ (&["dckr_pat_", "dckr_oat_"], Word, 20),
    /* Doppler */ (&["dp.pt.", "dp.st.", "dp.sa.", "dp.ct."], Dotted, 32),
    /* Dropbox */ (&["sl."], Dotted, 100),
    /* Duffel */ (&["duffel_test_", "duffel_live_"], Dotted, 32),
    /* Dynatrace */ (&["dt0c01."], Dotted, 40),
    /* EasyPost */ (&["EZAK", "EZTK"], Alphanumeric, 40),
    /* Facebook, Square */ (&["EAAM", "EAAC", "EAAA"], Word, 40),
    /* Figma */ (&["figd_"], Word, 20),
    /* Flutterwave */ (&["FLWSECK_TEST-", "FLWSECK-"], Alphanumeric, 12),
    /* Fly.io */ (&["fo1_", "fm1a_", "fm1r_", "fm2_"], Base64, 32),
    /* Frame.io */ (&["fio-u-"], Dotted, 32),
    /* GitHub */ (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Alphanumeric, 16),
    /* GitHub */ (&["github_pat_"], Word, 20),
    /* GitLab */ (&["glpat-", "glrt-", "gldt-", "glptt-", "glcbt-", "glffct-", "glft-"], Dotted, 16),
    /* GitLab */ (&["glimt-", "glagent-", "gloas-", "glsoat-", "GR1348941"], Dotted, 16),
    /* Google */ (&["AIza", "GOCSPX-"], Word, 20),
    /* Google */ (&["ya29."], Dotted, 20),
    /* Grafana */ (&["glc_"], Base64, 32),
    /* Grafana */ (&["glsa_"], Word, 32),
    /* Groq */ (&["gsk_"], Alphanumeric, 20),
    /* Harness */ (&["pat.", "sat."], Dotted, 68),
    /* Heroku */ (&["HRKU-"], Word, 32),
    /* Hugging Face */ (&["hf_", "api_org_"], Alphanumeric, 30),
    /* Infracost */ (&["ico-"], Alphanumeric, 32),
    /* Intra42 */ (&["s-s4t2ud-", "s-s4t2af-"], Hex, 32),
    /* JSON Web Tokens, plain and in base64 */ (&["eyJ", "ZXlK"], Dotted, 17),
    /* LangSmith */ (&["lsv2_"], Word, 20),
    /* Linear */ (&["lin_api_", "lin_oauth_"], Alphanumeric, 20),
    /* Mailgun */ (&["key-"], Hex, 32),
    /* Netlify */ (&["nfp_"], Alphanumeric, 20),
    /* New Relic */ (&["NRAK-", "NRII-", "NRJS-"], Word, 19),
    /* Notion */ (&["ntn_"], Alphanumeric, 20),
    /* npm */ (&["npm_"], Alphanumeric, 30),
    /* NVIDIA */ (&["nvapi-"], Word, 32),
    /* Octopus Deploy */ (&["API-"], Upper, 26),
    /* OpenShift */ (&["sha256~"], Word, 43),
    /* Perplexity */ (&["pplx-"], Alphanumeric, 20),
    /* PlanetScale */ (&["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], Dotted, 20),
    /* Postman */ (&["PMAK-"], Word, 20),
    /* Prefect */ (&["pnu_"], Alphanumeric, 30),
    /* Pulumi */ (&["pul-"], Alphanumeric, 20),
    /* PyPI */ (&["pypi-"], Word, 32),
    /* ReadMe */ (&["rdme_"], Alphanumeric, 40),
    /* Replicate */ (&["r8_"], Alphanumeric, 20),
    /* RubyGems */ (&["rubygems_"], Alphanumeric, 32),
    /* Scalingo */ (&["tk-us-"], Word, 32),
    /* SendGrid */ (&["SG."], Dotted, 32),
    /* Sentry */ (&["sntrys_", "sntryu_"], Base64, 32),
    /* SettleMint */ (&["sm_aat_", "sm_pat_", "sm_sat_"], Alphanumeric, 16),
    /* Shippo */ (&["shippo_live_", "shippo_test_"], Hex, 32),
    /* Shopify */ (&["shpat_", "shpca_", "shppa_", "shpss_"], Alphanumeric, 20),
    /* Slack */ (&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxo-", "xoxe-", "xoxc-", "xapp-"], Word, 15),
    /* SonarQube */ (&["squ_", "sqp_", "sqa_"], Alphanumeric, 32),
    /* Sourcegraph */ (&["sgp_"], Word, 40),
    /* Square */ (&["sq0atp-", "sq0csp-"], Word, 20),
    /* Stripe */ (&["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_"], Alphanumeric, 10),
    /* Stripe, Svix */ (&["whsec_"], Base64, 20),
    /* Supabase */ (&["sbp_", "sb_secret_"], Word, 20),
    /* Tailscale */ (&["tskey-"], Word, 20),
    /* Terraform */ (&["atlasv1."], Dotted, 40),
    /* Twilio */ (&["SK"], Hex, 32),
    /* Typeform */ (&["tfp_"], Dotted, 40),
    /* Vault */ (&["hvs.", "hvb.", "hvr."], Dotted, 20),
    /* xAI */ (&["xai-"], Alphanumeric, 20),
    /* Yandex */ (&["AQVN"], Word, 35),
];

/// URLs whose path is the secret, by how their host ends and their path begins.
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.slack.com/triggers/",
    "discord.com/api/webhooks/",
    "api.telegram.org/bot",
    "webhook.office.com/webhookb2/",
];

impl Alphabet {
    pub(super) fn has(self, c: char) -> bool {
        let marks = match self {
            Hex => return c.is_ascii_hexdigit(),
            Upper => return c.is_ascii_uppercase() || c.is_ascii_digit(),
            Alphanumeric => "",
            Word => "_-",
            Dotted => "_-.=",
            Base64 => "_-+/=",
        };
        c.is_ascii_alphanumeric() || marks.contains(c)
    }
}

/// Every token in `input`.
pub(super) fn all(input: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = input.get(at..).filter(|rest| rest.len() >= SHORTEST)?;
            let start = at + rest.find(|c| Word.has(c))?;
            at = start + leading(input.get(start..)?, |c| Word.has(c)).len();
            if let Some(token) = find(input, start..at) {
                at = token.end;
                return Some(token);
            }
        }
    })
}

/// The first token that begins within `word`, a range of `input`.
pub(super) fn find(input: &str, word: Range<usize>) -> Option<Range<usize>> {
    let rest = input.get(word.start..)?;
    let unbroken = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.=+/~".contains(byte);
    if !rest.as_bytes().get(..SHORTEST)?.iter().all(unbroken) {
        return None;
    }
    let text = input.get(word.clone())?;
    // The end of a colour code or of an escape runs into the token: `[32m`, `%20`, `\x20`, `\u0020`.
    let digits = leading(text, |c| c.is_ascii_digit()).len();
    let glued = match input.get(..word.start)?.chars().next_back() {
        Some('[' | ';') => digits + 1,
        Some('%') if text.starts_with("25") => 4,
        Some('%') => 2,
        Some('\\') if text.starts_with('u') => 5,
        Some('\\') => 3,
        Some(_) | None => 0,
    };
    let after_marks = text.match_indices(['_', '-']).map(|(at, _)| at + 1);
    let mut starts = [0, glued].into_iter().chain(after_marks);
    starts.find_map(|at| {
        let start = word.start + at;
        Some(start..start + length(input.get(start..).filter(|_| at < text.len())?)?)
    })
}

/// How long the token is that `text` begins with, if it does.
fn length(text: &str) -> Option<usize> {
    /// How much of a token is looked at to tell it from a name, which keeps time linear.
    const SAMPLE: usize = 128;
    let first = text.as_bytes().first()?;
    FORMATS.iter().find_map(|&(prefixes, alphabet, least)| {
        let body = prefixes
            .iter()
            .filter(|prefix| prefix.as_bytes().first() == Some(first))
            .find_map(|prefix| text.strip_prefix(prefix))?;
        let sample = leading(body.get(..body.floor_char_boundary(SAMPLE))?, |c| {
            alphabet.has(c)
        });
        // `sk-learn-wav2vec2-upgrade-notes` is made of words.
        let has_long_part = sample.split(['_', '-', '.', '/']).any(|it| it.len() >= 16);
        // A commit's id can begin like a token.
        let is_hash = leading(text, |c| c.is_ascii_hexdigit()).len() >= 40;
        (sample.len() >= least && !is_hash && (has_long_part || looks_random(sample))).then(|| {
            let whole = leading(body, |c| alphabet.has(c) || c.is_ascii_alphanumeric());
            // A full stop or a file's ending is no part of it.
            let ending = whole
                .rsplit_once('.')
                .filter(|(_, ending)| ending.len() < 6);
            text.len() - body.len() + ending.map_or(whole, |(token, _)| token).len()
        })
    })
}

/// The secret part of `address`, which is a URL after its `://`.
pub(super) fn webhook(address: &str) -> Option<Range<usize>> {
    let below_tenant = address.get(leading(address, |c| Word.has(c)).len() + 1..)?;
    let path = WEBHOOKS.iter().find_map(|start| {
        address
            .strip_prefix(start)
            .or(below_tenant.strip_prefix(start))
    })?;
    let start = address.len() - path.len();
    Some(start..start + leading(path, |c| Word.has(c) || "/:@+".contains(c)).len())
}
