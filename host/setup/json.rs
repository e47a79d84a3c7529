//! Edits a JSON settings file in place. Each edit is one splice of the text, so all else keeps its
//! bytes, and [`JsonDocument::remove`] undoes [`JsonDocument::append`] exactly.

use crate::agents::settings::SettingsSyntax;
use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult};
use serde::Serialize;
use serde_json::Value;
use std::ops::Range;

/// The way from the top to a value: keys of objects, and indexes of arrays in decimal.
pub type JsonPath<'a> = &'a [&'a str];

/// The text of a JSON object.
#[derive(Clone, Debug)]
pub struct JsonDocument {
    mark: &'static str,
    text: String,
    syntax: SettingsSyntax,
}

/// Where an object or array and its members lie in the text.
struct Container {
    span: Range<usize>,
    members: Vec<Range<usize>>,
}

const MARK: &str = "\u{feff}";

/// The line ending that `text` uses.
pub fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

impl JsonDocument {
    /// Reads `text` as strictly as the agent does.
    pub fn parse(text: &str, syntax: SettingsSyntax) -> Result<Self> {
        let (mark, text) = text
            .strip_prefix(MARK)
            .map_or(("", text), |rest| (MARK, rest));
        ensure!(
            mark.is_empty() || syntax.byte_order_mark,
            "it starts with a byte order mark"
        );
        let document = Self {
            mark,
            text: text.into(),
            syntax,
        };
        ensure!(
            document.value()?.is_object(),
            "it does not hold a JSON object"
        );
        Ok(document)
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.mark, self.text)
    }

    pub fn value(&self) -> Result<Value> {
        // The tree's parser lets through control characters and spaces that JSON does not have.
        let mut strict = String::new();
        let mut from = 0;
        for comment in self.tokens()?.iter().filter(|token| is_comment(token)) {
            strict.push_str(self.slice(from..comment.start()));
            strict.extend(
                self.slice(span(comment))
                    .chars()
                    .map(|c| if c == '\n' { c } else { ' ' }),
            );
            from = comment.end();
        }
        strict.push_str(self.slice(from..self.text.len()));
        Ok(serde_json::from_str(&strict)?)
    }

    fn tree(&self) -> Result<ParseResult<'_>> {
        let options = ParseOptions {
            allow_comments: self.syntax.comments,
            allow_trailing_commas: false,
            ..ParseOptions::default()
        };
        let collect = CollectOptions {
            comments: CommentCollectionStrategy::AsTokens,
            tokens: true,
        };
        jsonc_parser::parse_to_ast(&self.text, &collect, &options)
            .map_err(|error| anyhow!("{error}"))
    }

    fn tokens(&self) -> Result<Vec<TokenAndRange<'_>>> {
        Ok(self.tree()?.tokens.unwrap_or_default())
    }

    fn slice(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    /// The container at `route`, and which of its members `name` is.
    fn find(&self, route: JsonPath<'_>, name: Option<&str>) -> Result<(Container, Option<usize>)> {
        fn position(node: &Node<'_>, name: &str) -> Result<Option<usize>> {
            let Some(object) = node.as_object() else {
                return Ok(name.parse().ok());
            };
            let mut named = object
                .properties
                .iter()
                .enumerate()
                .filter(|(_, it)| it.name.as_str() == name);
            let first = named.next().map(|(index, _)| index);
            ensure!(named.next().is_none(), "it has the key `{name}` twice");
            Ok(first)
        }
        let tree = self.tree()?;
        let mut node = tree.value.as_ref().context("it is empty")?;
        for step in route {
            let inner = position(node, step)?.and_then(|index| match node {
                Node::Object(object) => {
                    object.properties.get(index).map(|property| &property.value)
                }
                other => other.as_array()?.elements.get(index),
            });
            node = inner.with_context(|| format!("it has no `{}`", route.join(".")))?;
        }
        let members = match node {
            Node::Object(object) => object.properties.iter().map(span).collect(),
            Node::Array(array) => array.elements.iter().map(span).collect(),
            _ => bail!("`{}` is neither an object nor a list", route.join(".")),
        };
        let index = name.map(|name| position(node, name)).transpose()?.flatten();
        Ok((
            Container {
                span: span(node),
                members,
            },
            index,
        ))
    }

    /// The white space that starts the line on which `offset` lies.
    fn indent_at(&self, offset: usize) -> &str {
        let line = self
            .slice(0..offset)
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        line.strip_suffix(line.trim_start_matches([' ', '\t']))
            .unwrap_or_default()
    }

    /// The white space that ends at `offset`.
    fn gap_before(&self, offset: usize) -> Range<usize> {
        self.slice(0..offset)
            .trim_end_matches([' ', '\t', '\r', '\n'])
            .len()..offset
    }

    /// `value` as text that starts on a line with `indent`, or on one line if there is none.
    fn render(&self, value: &impl Serialize, indent: Option<&str>) -> Result<String> {
        let Some(indent) = indent else {
            return Ok(serde_json::to_string(value)?);
        };
        let (step, mut bytes) = (self.step()?, Vec::new());
        let formatter = serde_json::ser::PrettyFormatter::with_indent(step.as_bytes());
        value.serialize(&mut serde_json::Serializer::with_formatter(
            &mut bytes, formatter,
        ))?;
        Ok(String::from_utf8(bytes)?.replace('\n', &format!("{}{indent}", newline(&self.text))))
    }

    /// One level of the file's indentation.
    fn step(&self) -> Result<&str> {
        let (top, _) = self.find(&[], None)?;
        let first = top
            .members
            .first()
            .map(|member| self.indent_at(member.start));
        Ok(first.filter(|indent| !indent.is_empty()).unwrap_or("  "))
    }

    fn is_one_line(&self, container: &Container) -> bool {
        !container.members.is_empty() && !self.slice(container.span.clone()).contains('\n')
    }

    /// Adds a last member to the array at `route`, or with a `key` to the object there.
    pub fn append(
        &mut self,
        route: JsonPath<'_>,
        key: Option<&str>,
        value: &impl Serialize,
    ) -> Result<()> {
        let (container, _) = self.find(route, None)?;
        let outer = self.indent_at(container.span.start);
        let last = container.members.last();
        let inline = self.is_one_line(&container) || self.is_one_line(&self.find(&[], None)?.0);
        let indent = match last {
            Some(last) => self.indent_at(last.start).to_owned(),
            None => format!("{outer}{}", self.step()?),
        };
        let newline = newline(&self.text);
        let mut member = if inline {
            String::new()
        } else {
            format!("{newline}{indent}")
        };
        if let Some(key) = key {
            member += &format!("{}:{}", Value::from(key), if inline { "" } else { " " });
        }
        member += &self.render(value, (!inline).then_some(&indent))?;
        let mut gap = self.gap_before(container.span.end - 1);
        match last {
            None if !inline => member += &format!("{newline}{outer}"),
            _ => gap.end = gap.start,
        }
        // The comma goes before, and the member after, any comment on what was last.
        self.text.replace_range(gap, &member);
        if let Some(last) = last {
            self.text.insert(last.end, ',');
        }
        Ok(())
    }

    /// Puts `value` in the place of the object or array at `route`.
    pub fn replace(&mut self, route: JsonPath<'_>, value: &impl Serialize) -> Result<()> {
        let (old, _) = self.find(route, None)?;
        let text = self.render(
            value,
            (!self.is_one_line(&old)).then(|| self.indent_at(old.span.start)),
        )?;
        self.text.replace_range(old.span, &text);
        Ok(())
    }

    /// Takes out the member at `route`, with its comma and the white space before it.
    pub fn remove(&mut self, route: JsonPath<'_>) -> Result<()> {
        let (name, parent) = route
            .split_last()
            .context("the whole file cannot be taken out")?;
        let (container, index) = self.find(parent, Some(name))?;
        let member = index.and_then(|index| container.members.get(index));
        let member = member.with_context(|| format!("it has no `{}`", route.join(".")))?;
        let tokens = self.tokens()?;
        let comma = |token: Option<&TokenAndRange<'_>>| {
            token.filter(|it| it.token == Token::Comma).map(span)
        };
        let earlier = || {
            tokens
                .iter()
                .rev()
                .filter(|token| token.end() <= member.start)
        };
        let before = comma(earlier().find(|token| !is_comment(token)));
        let after = comma(
            tokens
                .iter()
                .find(|token| token.start() >= member.end && !is_comment(token)),
        );
        let end = after
            .clone()
            .filter(|comma| comma.start == member.end)
            .map_or(member.end, |comma| comma.end);
        // The line break that ends a `//` comment stays, unless another one follows.
        let ends_comment = earlier()
            .next()
            .is_some_and(|it| matches!(it.token, Token::CommentLine(_)))
            && !self
                .slice(end..self.text.len())
                .trim_start_matches([' ', '\t'])
                .starts_with(['\r', '\n']);
        let start = if ends_comment {
            member.start
        } else {
            self.gap_before(member.start).start
        };
        let mut cuts: Vec<_> = after
            .or(before)
            .into_iter()
            .chain(std::iter::once(start..member.end))
            .collect();
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        for cut in cuts {
            self.text.replace_range(cut, "");
        }
        Ok(())
    }

    /// The text between the brackets at `route`, if they hold no member.
    pub fn hollow(&self, route: JsonPath<'_>) -> Result<Option<&str>> {
        let (Container { span, members }, _) = self.find(route, None)?;
        Ok(members
            .is_empty()
            .then(|| self.slice(span.start + 1..span.end - 1)))
    }

    /// Makes the white space before the closing bracket at `route` what it is at the end of `model`.
    pub fn close_like(&mut self, route: JsonPath<'_>, model: &str) -> Result<()> {
        let (container, _) = self.find(route, None)?;
        let gap = self.gap_before(container.span.end - 1);
        // A comment that was not there before may need its line break.
        if self.slice(container.span.start + 1..gap.start) == model.trim_end() {
            self.text.replace_range(
                gap,
                model.strip_prefix(model.trim_end()).unwrap_or_default(),
            );
        }
        Ok(())
    }
}

fn is_comment(token: &TokenAndRange<'_>) -> bool {
    matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_))
}
