//! HTML in which text stays text: only this module and `html!` make a [`Markup`], and both escape what they are given.

use crate::wire::printable;
use std::fmt::{self, Display};

#[derive(Clone, Default)]
pub struct Markup(String);

/// `format!` for HTML. Each argument is escaped unless it is [`Markup`].
macro_rules! html {
    ($template:literal $(, $value:expr)* $(,)?) => {
        // Through `concat!`, a template cannot capture a variable that has not been escaped.
        Markup::trusted(format!(concat!($template) $(, Markup::from($value))*))
    };
}
pub(super) use html;

impl Markup {
    /// For text that is part of this program.
    pub fn trusted(html: impl Into<String>) -> Self {
        Self(html.into())
    }

    /// A sentence in which backticks mark code.
    pub fn prose(text: &str) -> Self {
        let pieces = text.split('`').enumerate();
        pieces
            .map(|(at, piece)| {
                if at % 2 == 1 {
                    html!("<code>{}</code>", piece)
                } else {
                    piece.into()
                }
            })
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<&str> for Markup {
    fn from(text: &str) -> Self {
        let entities = [
            ('&', "&amp;"),
            ('<', "&lt;"),
            ('>', "&gt;"),
            ('"', "&quot;"),
            ('\'', "&#39;"),
        ];
        Self(
            entities
                .iter()
                .fold(printable(text).into_owned(), |text, (plain, entity)| {
                    text.replace(*plain, entity)
                }),
        )
    }
}

impl From<&String> for Markup {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Markup {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

/// A count, with its thousands set apart.
impl From<u64> for Markup {
    fn from(count: u64) -> Self {
        match count {
            ..1000 => Self(count.to_string()),
            _ => Self(format!("{},{:03}", Self::from(count / 1000), count % 1000)),
        }
    }
}

/// A coordinate.
impl From<f64> for Markup {
    fn from(value: f64) -> Self {
        Self(format!("{value:.2}"))
    }
}

impl FromIterator<Markup> for Markup {
    fn from_iter<Pieces: IntoIterator<Item = Markup>>(pieces: Pieces) -> Self {
        Self(pieces.into_iter().map(|piece| piece.0).collect())
    }
}

impl Display for Markup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
