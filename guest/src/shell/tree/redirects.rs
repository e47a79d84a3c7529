//! Redirections and heredocs: the files that they open, and the input that they give a command.

use super::{Read, is_whole};
use crate::shell::words::{Quoting, WordScanner};
use crate::shell::{Direction, Feed, Item, Reader, Redirect, brief};
use crate::word::{Form, Word};
use shuck_ast::{self as ast, RedirectKind};

/// Whether it sends the command's output nowhere.
pub(super) fn discards_output(redirect: &ast::Redirect, source: &str) -> bool {
    let target = redirect
        .span
        .slice(source)
        .trim_start_matches(['1', '&'])
        .strip_prefix('>');
    target.is_some_and(|target| target.trim_start() == "/dev/null")
}

impl Reader<'_> {
    /// Returns the command's new input, if the redirection replaces it.
    pub(super) fn redirect(
        &mut self,
        redirect: &ast::Redirect,
        source: &str,
    ) -> Read<Option<Feed>> {
        let text = redirect.span.slice(source);
        // Only bash reads `{name}>` and `10>` as descriptors.
        if redirect.fd_var.is_some() || redirect.fd.is_some_and(|fd| fd > 9) {
            self.alters(redirect.span, source)?;
        }
        let word = match &redirect.target {
            ast::RedirectTarget::Heredoc(heredoc) => {
                return self.heredoc(heredoc, text, source).map(Some);
            }
            ast::RedirectTarget::Word(word) => word,
        };
        let raw = word.span.slice(source);
        let is_descriptor = || {
            let target = ast::static_word_text(word, source);
            is_whole(redirect.span, source)
                && target.is_some_and(|target| matches!(target.as_bytes(), [b'0'..=b'2' | b'-']))
        };
        let direction = match redirect.kind {
            RedirectKind::DupOutput | RedirectKind::DupInput if is_descriptor() => return Ok(None),
            RedirectKind::Output
            | RedirectKind::Clobber
            | RedirectKind::OutputBoth
            | RedirectKind::DupOutput => Some(Direction::Truncate),
            RedirectKind::Append | RedirectKind::ReadWrite => Some(Direction::Append),
            RedirectKind::Input | RedirectKind::DupInput => Some(Direction::Input),
            RedirectKind::HereString | RedirectKind::HereDoc | RedirectKind::HereDocStrip => None,
        };
        let mut targets = Vec::new();
        self.words(std::iter::once(word.span), source, &mut targets)?;
        // To zsh, `>! file` overwrites the file and `<1-5>` is a glob. To bash, `>&-a` has the argument `a`.
        let differs = raw.starts_with(['!', '-'])
            || raw
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'-');
        let expands = !matches!(
            targets.as_slice(),
            [Word {
                form: Form::Literal,
                ..
            }]
        );
        let is_variable_descriptor = raw.contains('$')
            && matches!(
                redirect.kind,
                RedirectKind::DupOutput | RedirectKind::DupInput
            );
        if expands
            || is_variable_descriptor
            || direction.is_some() && differs
            || redirect.kind == RedirectKind::ReadWrite
        {
            self.opaque(text)?;
        }
        let Some(direction) = direction else {
            return Ok(Some(
                targets
                    .pop()
                    .map_or(Feed::Unknown, |word| Feed::Text(word.text.into())),
            ));
        };
        for target in targets {
            self.push(Item::Redirect(Redirect {
                text: brief(text),
                target,
                direction,
                folder: self.folder.clone(),
            }))?;
        }
        Ok((direction == Direction::Input).then_some(Feed::Unknown))
    }

    fn heredoc(&mut self, heredoc: &ast::Heredoc, text: &str, source: &str) -> Read<Feed> {
        let body = heredoc.body.span.slice(source);
        let raw = heredoc.delimiter.span.slice(source);
        let name = heredoc.delimiter.cooked.as_str();
        let is_plain = !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        let quoted = matches!(
            raw.split_once(name),
            Some(("'", "'") | ("\"", "\"") | ("\\", ""))
        );
        // The parser and the shell must agree on where the body ends, or the rest of it runs unseen.
        let after = source
            .get(heredoc.body.span.end.offset()..)
            .and_then(|rest| rest.split('\n').next());
        let ends = after.is_some_and(|line| {
            name == if heredoc.delimiter.strip_tabs {
                line.trim_start_matches('\t')
            } else {
                line
            }
        });
        if !(is_plain && ends && (quoted || raw == name)) {
            self.opaque(text)?;
        }
        // Quoting any part of the delimiter disables expansion of the whole body.
        if raw.contains(['\'', '"', '\\']) {
            return Ok(Feed::Text(body.into()));
        }
        let scan = WordScanner::new(body, self.home, Quoting::Heredoc)?;
        // A continuation can join two lines into the delimiter.
        if scan.word.form == Form::Dynamic || body.contains("\\\n") {
            self.opaque(text)?;
        }
        self.substitutions(&scan.scripts)?;
        Ok(Feed::Text(scan.word.text.into()))
    }
}
