//! Secrets that are known by their own form: vendors' tokens and the lines of a private key.

use std::ops::Range;

/// No vendor's token is shorter, so most words are passed over on their length.
pub(super) const SHORTEST_TOKEN: usize = 20;

const PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glsa_ glc_ sk- \
    sk_live_ sk_test_ rk_live_ rk_test_ whsec_ xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp- AKIA ASIA \
    AIza GOCSPX- npm_ pypi- hf_ r8_ gsk_ xai- pplx- dop_v1_ doo_v1_ dckr_pat_ shpat_ shpss_ shpca_ sq0atp- \
    sq0csp- lin_api_ ntn_ nfp_ sbp_ sb_secret_ pscale_tkn_ pscale_pw_ rubygems_ pul- tskey- sntrys_ sntryu_ \
    ATATT figd_ PMAK- NRAK- ops_ey fo1_ fm2_ lsv2_ AGE-SECRET-KEY-";

/// Tokens whose parts are joined by dots. `eyJ` is how a JSON Web Token's `{"` reads in base64.
const DOTTED: &str = "eyJ SG. ya29. hvs. hvb. dp.pt. dp.st.";

/// URLs whose path is the secret.
const WEBHOOKS: &str = "hooks.slack.com/services/ discord.com/api/webhooks/ api.telegram.org/bot";

/// How long the vendor's token is that `rest` begins with, if it does. `word` is its first word.
pub(super) fn token(word: &str, rest: &str, after_dot: bool) -> Option<usize> {
    // Otherwise each word of `SG.SG.SG.…` would read all the rest.
    if after_dot && word.len() < SHORTEST_TOKEN {
        return None;
    }
    let length =
        if word.len() < 5 && rest.get(word.len()..)?.starts_with('.') || word.starts_with("eyJ") {
            DOTTED.split(' ').find(|prefix| rest.starts_with(prefix))?;
            let token = leading(rest, |c| {
                c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
            });
            token.trim_end_matches('.').len()
        } else if word.len() >= SHORTEST_TOKEN {
            PREFIXES
                .split_ascii_whitespace()
                .find(|prefix| word.starts_with(prefix))?;
            word.len()
        } else {
            return None;
        };
    // `npm_config_registry_url` and `sk-learn-upgrade-notes` are made of words.
    let mut parts = rest.get(..length)?.split(['_', '-', '.']);
    let random = |part: &str| {
        part.len() >= 16 || part.len() >= 8 && part.contains(|c: char| c.is_ascii_digit())
    };
    (length >= SHORTEST_TOKEN
        && (parts.any(random) || word.len() >= SHORTEST_TOKEN && word.starts_with("eyJ")))
    .then_some(length)
}

/// The secret part of `address`, which is a URL after its `://`.
pub(super) fn webhook(address: &str) -> Option<Range<usize>> {
    let path = WEBHOOKS
        .split(' ')
        .find_map(|start| address.strip_prefix(start))?;
    let start = address.len() - path.len();
    Some(
        start
            ..start
                + leading(path, |c| {
                    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '/' | ':')
                })
                .len(),
    )
}

/// The lines of base64 that `body` begins with, and where they end. It follows the opening marker of a
/// private key. The first word of any other kind ends the key, since a fake one could wrap a command.
pub(super) fn key_lines(body: &str) -> (Vec<Range<usize>>, usize) {
    const HEADERS: &str = "Proc-Type: DEK-Info: Version: Comment:";
    let (mut lines, mut rest) = (Vec::new(), body.trim_start_matches('-'));
    loop {
        // Source code and JSON put quotes, commas and escapes between the lines.
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"',".contains(c));
        let run = leading(rest, |c| {
            c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
        });
        let at = body.len() - rest.len();
        let length = if HEADERS.split(' ').any(|header| rest.starts_with(header)) {
            leading(rest, |c| c != '\n' && c != '\\').len()
        } else if is_key_line(run) {
            lines.push(at..at + run.len());
            run.len()
        } else if rest.starts_with("\\n") || rest.starts_with("\\r") {
            2
        } else if rest.starts_with('\\') || run == "+" {
            1
        } else {
            return (lines, at);
        };
        rest = rest.get(length..).unwrap_or_default();
    }
}

/// Whether `run` is too random to be a program, a path or an assignment.
fn is_key_line(run: &str) -> bool {
    let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
    let mixed = run.len() >= 12
        && !run.contains('/')
        && (capitals > 0 || run.contains(|c: char| c.is_ascii_digit()));
    !run.trim_matches('=').contains('=') && (mixed || capitals > 0 && capitals * 6 >= run.len())
}

/// The start of `text`, for as long as `fits`.
pub(super) fn leading(text: &str, fits: impl Fn(char) -> bool) -> &str {
    text.split(|c| !fits(c)).next().unwrap_or_default()
}
