//! Walks the parser's tree: lists, pipelines, compound commands and redirections.
//!
//! This is the only module that knows the parser. Words are read again from their source, by `words`.

mod conditional;
mod followed;
mod limits;
mod redirects;

use super::variables::{Position, asks_git};
use super::words::{self, Lookup};
use super::{Feed, MAX_DEPTH, Reader, Streams, TooLarge, brief};
use crate::programs::is_harmless_setting;
use crate::word::Word;
use limits::{hit_limit, nests_expansions, stacks_keywords};
use shuck_ast::{self as ast, BinaryOp, BuiltinCommand, Command, CompoundCommand, Span, Stmt};
use shuck_parser::parser::Parser;
use shuck_parser::{ShellDialect, ShellProfile};
use std::borrow::Cow;
use std::rc::Rc;

/// The parser's own count of steps, which a line of [`super::MAX_ITEMS`] commands stays below.
const MAX_PARSER_STEPS: usize = 100_000;

type Read<T = ()> = Result<T, TooLarge>;

impl Reader<'_> {
    /// Reads `source` as a script of the current shell.
    pub(super) fn script(&mut self, source: &str, streams: &Streams) -> Read {
        if self.parse(source, streams)? {
            return Ok(());
        }
        // A shell runs the lines before a syntax error, and zsh reads much that bash does not. The pieces
        // are searched for risks; the line is opaque already.
        self.altered = true;
        self.folder.certain = false;
        for line in source.lines() {
            if line.len() == source.len() || !self.parse(line, streams)? {
                for piece in line
                    .split([';', '&', '|', '(', ')'])
                    .filter(|piece| piece.len() < line.len())
                {
                    self.parse(piece, streams)?;
                }
            }
        }
        Ok(())
    }

    /// False if `source` has a syntax error.
    fn parse(&mut self, source: &str, streams: &Streams) -> Read<bool> {
        // Starting the parser costs as much as reading this many bytes.
        self.spend(source.len() + 256)?;
        if nests_expansions(source) || stacks_keywords(source) {
            return Err(TooLarge);
        }
        let profile = ShellProfile::native(ShellDialect::Bash);
        let parsed =
            Parser::with_limits_and_profile(source, MAX_DEPTH, MAX_PARSER_STEPS, profile).parse();
        if hit_limit(&parsed) {
            return Err(TooLarge);
        }
        // Shells disagree on whether a NUL ends the text or is dropped from it.
        if parsed.is_err() || source.contains('\0') {
            self.opaque(source)?;
        }
        self.sequence(&parsed.file.body, source, streams)?;
        Ok(parsed.is_ok())
    }

    fn sequence(&mut self, sequence: &ast::StmtSeq, source: &str, streams: &Streams) -> Read {
        self.nested(|reader| {
            for statement in &sequence.stmts {
                match statement.terminator {
                    Some(ast::StmtTerminator::Background(_)) => {
                        // A loop could start any number of them.
                        if reader
                            .variables
                            .as_ref()
                            .is_some_and(|known| known.loop_folder.is_some())
                        {
                            reader.opaque(statement.span.slice(source))?;
                        }
                        let streams = Streams {
                            input: Feed::Unknown,
                            prints: streams.prints,
                        };
                        reader.apart(|reader| reader.statement(statement, source, &streams))?
                    }
                    Some(ast::StmtTerminator::Semicolon) | None => {
                        let left = reader.folder.clone();
                        let output = reader.statement(statement, source, streams)?;
                        let is_checked =
                            reader.stops_at_errors || statement.span.slice(source).contains("||");
                        if reader.folder.path != left.path {
                            reader.unchecked_cd =
                                (!is_checked).then(|| (reader.folder.path.clone(), left));
                        }
                        output
                    }
                };
            }
            Ok(())
        })
    }

    fn branch(&mut self, body: &ast::StmtSeq, source: &str, streams: &Streams) -> Read {
        self.perhaps(|reader| reader.sequence(body, source, streams))
    }

    /// Returns what the statement prints, as far as that is known.
    fn statement(&mut self, statement: &Stmt, source: &str, streams: &Streams) -> Read<Feed> {
        let mut streams = Cow::Borrowed(streams);
        for redirect in &statement.redirects {
            match (self.redirect(redirect, source)?, redirect.fd) {
                (Some(input), None | Some(0)) => streams.to_mut().input = input,
                (None, Some(0)) => streams.to_mut().input = Feed::Unknown,
                (Some(_) | None, _) => {}
            }
        }
        let mut all = statement.redirects.iter().rev();
        let last_output = all.find(|redirect| !redirect.span.slice(source).starts_with(['2', '<']));
        if last_output.is_some_and(|redirect| redirects::discards_output(redirect, source)) {
            streams.to_mut().prints = false;
        }
        // If a file cannot be opened, the command does not run.
        let may_fail = statement
            .redirects
            .iter()
            .any(|redirect| match &redirect.target {
                ast::RedirectTarget::Word(word) => {
                    !matches!(word.span.slice(source), "/dev/null" | "" | "1" | "2")
                }
                ast::RedirectTarget::Heredoc(_) => true,
            });
        if may_fail {
            self.perhaps(|reader| reader.command(statement, source, &streams))
        } else {
            self.command(statement, source, &streams)
        }
    }

    fn command(&mut self, statement: &Stmt, source: &str, streams: &Streams) -> Read<Feed> {
        match &statement.command {
            Command::Simple(simple) => {
                return self.simple(simple, &statement.redirects, source, streams);
            }
            Command::Binary(binary) => return self.chain(binary, source, streams),
            Command::Compound(compound) => self.compound(
                compound,
                statement.span,
                source,
                &followed::without_found(streams),
            )?,
            Command::Decl(declaration) => self.declaration(declaration, source, streams)?,
            Command::Builtin(builtin) => {
                let (name, first, more, assignments) = match builtin {
                    BuiltinCommand::Break(c) => ("break", &c.depth, &c.extra_args, &c.assignments),
                    BuiltinCommand::Continue(c) => {
                        ("continue", &c.depth, &c.extra_args, &c.assignments)
                    }
                    BuiltinCommand::Return(c) => ("return", &c.code, &c.extra_args, &c.assignments),
                    BuiltinCommand::Exit(c) => ("exit", &c.code, &c.extra_args, &c.assignments),
                };
                let is_bare = first.is_none() && more.is_empty() && assignments.is_empty();
                if is_bare && matches!(name, "break" | "continue") && self.may_jump() {
                    return Ok(Feed::Unknown);
                }
                let mut words = vec![Word::literal(name)];
                let position = followed::position(&[name], 1);
                self.words_at(
                    first
                        .iter()
                        .chain(more)
                        .map(|word| (word.span, Some(position))),
                    source,
                    &mut words,
                )?;
                let disguised = self.assignments(assignments, source)?;
                self.run(
                    words,
                    &brief(statement.span.slice(source)).into(),
                    streams,
                    disguised,
                )?;
            }
            Command::Function(function) => {
                self.alters(function.span, source)?;
                self.perhaps(|reader| {
                    reader.nested(|reader| reader.statement(&function.body, source, streams))
                })?;
            }
            Command::AnonymousFunction(function) => {
                self.alters(function.span, source)?;
                self.perhaps(|reader| {
                    reader.nested(|reader| reader.statement(&function.body, source, streams))
                })?;
            }
        }
        Ok(Feed::Unknown)
    }

    /// Reads a pipeline or a list of `&&` and `||`, which nests to the left and may be very long.
    fn chain(&mut self, last: &ast::BinaryCommand, source: &str, streams: &Streams) -> Read<Feed> {
        let is_pipe = |op| matches!(op, BinaryOp::Pipe | BinaryOp::PipeAll);
        let mut links = vec![(last.op, &*last.right)];
        let mut first = &*last.left;
        while let Command::Binary(binary) = &first.command
            && is_pipe(binary.op) == is_pipe(last.op)
            && first.redirects.is_empty()
        {
            links.push((binary.op, &binary.right));
            first = &binary.left;
        }
        links.reverse();

        if is_pipe(last.op) {
            let mut input = streams.input.clone();
            let stages = std::iter::once(first).chain(links.iter().map(|(_, stage)| *stage));
            let mut writer = None;
            for stage in stages.take(links.len()) {
                let start = self.items.len();
                let streams = Streams {
                    input,
                    prints: false,
                };
                input = self
                    .apart(|reader| reader.statement(stage, source, &streams))?
                    .piped();
                writer = self.connect(writer, start);
            }
            // zsh runs the last stage in the shell itself.
            let streams = Streams {
                input,
                prints: streams.prints,
            };
            let start = self.items.len();
            let output = self.perhaps(|reader| reader.statement(&last.right, source, &streams))?;
            self.connect(writer, start);
            return Ok(output);
        }

        self.statement(first, source, streams)?;
        let (start, variables) = (self.folder.clone(), self.variables.clone());
        for (op, next) in links {
            if op == BinaryOp::And {
                self.statement(next, source, streams)?;
            } else {
                self.folder.certain &= self.folder == start;
                self.doubt_variables(variables.as_ref());
                self.perhaps(|reader| reader.statement(next, source, streams))?;
            }
        }
        self.folder.certain &= self.folder == start;
        self.doubt_variables(variables.as_ref());
        Ok(Feed::Unknown)
    }

    fn compound(
        &mut self,
        compound: &CompoundCommand,
        span: Span,
        source: &str,
        streams: &Streams,
    ) -> Read {
        if self.follow_loop(compound, source, streams)? {
            return Ok(());
        }
        // Loops set variables and come round again, and arithmetic runs the commands in a variable's
        // subscript, so only the first four forms and a plain test are accounted for in full.
        let (header, bodies): (Vec<Span>, Vec<&ast::StmtSeq>) = match compound {
            CompoundCommand::Subshell(body) => {
                return self.apart(|reader| reader.sequence(body, source, streams));
            }
            CompoundCommand::BraceGroup(body) => return self.sequence(body, source, streams),
            CompoundCommand::Time(time) => {
                let Some(timed) = &time.command else {
                    return self.opaque(span.slice(source));
                };
                // Where `time` is a program, the `cd` after it has no effect.
                return self.perhaps(|reader| {
                    reader.nested(|reader| reader.statement(timed, source, streams).map(drop))
                });
            }
            CompoundCommand::If(choice) => {
                self.sequence(&choice.condition, source, streams)?;
                let others = choice
                    .elif_branches
                    .iter()
                    .flat_map(|(condition, body)| [condition, body]);
                let mut bodies = std::iter::once(&choice.then_branch)
                    .chain(others)
                    .chain(&choice.else_branch);
                return bodies.try_for_each(|body| self.branch(body, source, streams));
            }
            CompoundCommand::Coproc(coproc) => {
                self.alters(span, source)?;
                return self.apart(|reader| {
                    reader
                        .nested(|reader| reader.statement(&coproc.body, source, streams).map(drop))
                });
            }
            CompoundCommand::For(c) => (
                c.words.iter().flatten().map(|word| word.span).collect(),
                vec![&c.body],
            ),
            CompoundCommand::Select(c) => (
                c.words.iter().map(|word| word.span).collect(),
                vec![&c.body],
            ),
            CompoundCommand::Foreach(c) => (
                c.words.iter().map(|word| word.span).collect(),
                vec![&c.body],
            ),
            CompoundCommand::Repeat(c) => (vec![c.count.span], vec![&c.body]),
            CompoundCommand::ArithmeticFor(c) => (
                vec![c.left_paren_span.merge(c.right_paren_span)],
                vec![&c.body],
            ),
            CompoundCommand::While(c) => (Vec::new(), vec![&c.condition, &c.body]),
            CompoundCommand::Until(c) => (Vec::new(), vec![&c.condition, &c.body]),
            CompoundCommand::Always(c) => (Vec::new(), vec![&c.body, &c.always_body]),
            CompoundCommand::Arithmetic(c) => (vec![c.span], Vec::new()),
            CompoundCommand::Conditional(c) => {
                let mut tests = Vec::new();
                if conditional::plain_tests(&c.expression, source, &mut tests) {
                    let text = brief(c.span.slice(source)).into();
                    return tests.iter().try_for_each(|spans| {
                        self.command_of(Some("test"), spans, source, (&text, streams), &[], false)
                            .map(drop)
                    });
                }
                (vec![c.span], Vec::new())
            }
            CompoundCommand::Case(c) => {
                let patterns = c
                    .cases
                    .iter()
                    .flat_map(|case| &case.patterns)
                    .map(|pattern| pattern.span);
                (
                    patterns.chain([c.word.span]).collect(),
                    c.cases.iter().map(|case| &case.body).collect(),
                )
            }
        };
        self.alters(span, source)?;
        self.words(header.into_iter(), source, &mut Vec::new())?;
        bodies
            .into_iter()
            .try_for_each(|body| self.branch(body, source, streams))
    }

    fn alters(&mut self, span: Span, source: &str) -> Read {
        self.altered = true;
        self.opaque(span.slice(source))
    }

    fn declaration(
        &mut self,
        declaration: &ast::DeclClause,
        source: &str,
        streams: &Streams,
    ) -> Read {
        let spans = declaration.operands.iter().map(|operand| match operand {
            ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => word.span,
            ast::DeclOperand::Name(name) => name.span,
            ast::DeclOperand::Assignment(assignment) => assignment.span,
        });
        let mut words = vec![Word::literal(declaration.variant.as_str())];
        self.words(spans, source, &mut words)?;
        self.assignments(&declaration.assignments, source)?;
        self.run(
            words,
            &brief(declaration.span.slice(source)).into(),
            streams,
            true,
        )
        .map(drop)
    }

    fn simple(
        &mut self,
        simple: &ast::SimpleCommand,
        redirects: &[ast::Redirect],
        source: &str,
        streams: &Streams,
    ) -> Read<Feed> {
        if simple.args.len() > super::MAX_ITEMS {
            return Err(TooLarge);
        }
        if self.follow_assignment(simple, source, streams)? {
            return Ok(Feed::Unknown);
        }
        let assigns = self.assignments(&simple.assignments, source)?;
        let end = simple.args.last().unwrap_or(&simple.name).span;
        if simple.name.span.slice(source).is_empty() {
            // zsh runs `cat` or a pager for a redirection with no command.
            self.altered |= assigns;
            self.opaque(simple.span.slice(source))?;
            return Ok(Feed::Unknown);
        }
        let start = simple
            .assignments
            .first()
            .map_or(simple.name.span, |assignment| assignment.span);
        let text = brief(start.merge(end).slice(source));
        // To dash, `a &>file b` is `a &` and then the command `b`.
        let splits = redirects.iter().any(|redirect| {
            redirect.span.slice(source).starts_with('&')
                && redirect.span.start.offset() < end.start.offset()
        });
        // The parser takes the descriptor in `3<<<text` for an argument.
        let is_descriptor = |word: &ast::Word| {
            word.span
                .slice(source)
                .ends_with(|c: char| c.is_ascii_digit() || c == '}')
                && source
                    .get(word.span.end.offset()..)
                    .is_some_and(|rest| rest.starts_with(['<', '>']) || rest.starts_with("&>"))
        };
        let misread = splits || simple.args.iter().any(is_descriptor);
        let words = std::iter::once(&simple.name).chain(&simple.args);
        let spans: Vec<Span> = words.map(|word| word.span).collect();
        self.command_of(
            None,
            &spans,
            source,
            (&text.into(), streams),
            redirects,
            assigns || misread,
        )
    }

    /// Runs the command made of the words at `spans`, after `name` if they do not start with one.
    fn command_of(
        &mut self,
        name: Option<&str>,
        spans: &[Span],
        source: &str,
        (text, streams): (&Rc<str>, &Streams),
        redirects: &[ast::Redirect],
        disguised: bool,
    ) -> Read<Feed> {
        let mut words = Vec::with_capacity(spans.len() + 1);
        words.extend(name.map(Word::literal));
        if disguised || self.variables.is_none() {
            self.words(spans.iter().copied(), source, &mut words)?;
            return self.run(words, text, streams, disguised);
        }
        let raw: Vec<&str> = name
            .into_iter()
            .chain(spans.iter().map(|span| span.slice(source)))
            .collect();
        // A command's name is never taken from a variable.
        let position = |at| (at > 0).then(|| followed::position(&raw, at));
        self.words_at(
            spans.iter().copied().zip((words.len()..).map(position)),
            source,
            &mut words,
        )?;
        let is_redirected = redirects
            .iter()
            .any(|redirect| redirect.span.slice(source) != "2>/dev/null");
        self.follow_command((words, &raw), text, streams, is_redirected)
    }

    /// True if there are any that could change what a command does.
    fn assignments(&mut self, assignments: &[ast::Assignment], source: &str) -> Read<bool> {
        let mut words = Vec::new();
        let spans = assignments.iter().map(|assignment| assignment.span);
        self.words(spans, source, &mut words)?;
        Ok(words.len() != assignments.len() || !words.iter().all(is_harmless_setting))
    }

    fn words(
        &mut self,
        spans: impl Iterator<Item = Span>,
        source: &str,
        words: &mut Vec<Word>,
    ) -> Read {
        self.words_at(spans.map(|span| (span, Some(Position::Any))), source, words)
    }

    /// A word with no position is read without what is known of variables.
    fn words_at(
        &mut self,
        spans: impl Iterator<Item = (Span, Option<Position>)>,
        source: &str,
        words: &mut Vec<Word>,
    ) -> Read {
        for (span, position) in spans {
            if !is_whole(span, source) {
                self.opaque(span.slice(source))?;
            }
            let before = words.len();
            let following = source.get(span.end.offset()..).unwrap_or("");
            let known = self.variables.as_deref().zip(position);
            let lookup = known.map(|(variables, position)| Lookup {
                variables,
                folder: &self.folder,
                position,
            });
            let scripts = words::expand((span.slice(source), following), self.home, lookup, words)?;
            let grown = words
                .last()
                .filter(|_| lookup.is_some())
                .map_or(0, |word| word.text.len());
            self.spend(grown)?;
            self.spend(
                words
                    .iter()
                    .skip(before + 1)
                    .map(|word| word.text.len() + 64)
                    .sum(),
            )?;
            self.substitutions(&scripts)?;
        }
        Ok(())
    }

    fn substitutions(&mut self, scripts: &[Cow<str>]) -> Read {
        let streams = Streams {
            input: Feed::Unknown,
            prints: false,
        };
        for script in scripts
            .iter()
            .filter(|script| self.variables.is_some() && asks_git(script))
        {
            if !self.git_questions.iter().any(|asked| asked == script) {
                self.git_questions.push(script.to_string());
            }
        }
        scripts
            .iter()
            .try_for_each(|script| self.apart(|reader| reader.script(script, &streams)))
    }
}

/// Whether a shell's word would end where the parser's does. The parser splits `]a` and `}a` in two.
fn is_whole(span: Span, source: &str) -> bool {
    source
        .as_bytes()
        .get(span.end.offset())
        .is_none_or(|next| b" \t\n;&|<>)".contains(next))
}
