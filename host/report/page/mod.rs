//! The report as one web page. It loads nothing, and its size does not grow with the log.

mod charts;
mod markup;

use super::samples::{MAX_ROWS, Newest, SampledCall};
use super::{PromptCounts, Report};
use crate::wire::{counted, size_in_words};
use anyhow::Result;
use jiff::{Timestamp, tz::TimeZone};
use markup::{Markup, html};
use std::collections::BTreeMap;

/// How many rows of a list show before it is unfolded.
const UNFOLDED: usize = 5;
/// How many projects, and how many people, are listed.
const MAX_GROUPS: usize = 100;

/// What a page shows beside the report.
#[derive(Debug, Default)]
pub struct PageExtras {
    /// None if the logs are other people's, whose copies stay on their machines.
    pub copies: Option<Vec<UndoableCopy>>,
    /// How many breaks in the logs nobody has acknowledged.
    pub breaks: usize,
}

/// A copy that `sayso undo` can bring back.
#[derive(Debug)]
pub struct UndoableCopy {
    pub id: String,
    pub time: Timestamp,
    pub project: String,
    /// When it was made, in words. Backticks mark a command.
    pub occasion: String,
    pub files: u64,
    pub bytes: u64,
}

/// The whole page.
pub fn page(report: &Report, extras: &PageExtras) -> Result<String> {
    let sections = [
        ("days", "Prompts by day", charts::by_day(&report.days)),
        ("decided", "Who decided", who_decided(report)),
        ("added", "Prompts that Sayso added", added(report)),
        ("stopped", "Stopped", stopped(report)),
        (
            "undo",
            "What can be undone",
            copies(extras.copies.as_deref()),
        ),
        ("judge", "The judge and you", disagreements(report)),
        ("rules", "Rules to paste", rules(report)),
        ("calls", "Calls", calls(report)),
    ];
    let links: Markup = sections
        .iter()
        .map(|(id, title, _)| html!(r##"<a href="#{}">{}</a>"##, *id, *title))
        .collect();
    let sections = sections.into_iter().map(|(id, title, body)| {
        html!(
            "<section id=\"{}\"><h2>{}</h2>{}</section>\n",
            id,
            title,
            body
        )
    });
    let body = match report.calls {
        0 => note("No tool call is on record here. `sayso doctor` says whether the gate is on."),
        _ => html!(
            r#"{}<nav aria-label="Sections">{}</nav>{}"#,
            headline(report),
            links,
            sections.collect::<Markup>()
        ),
    };
    let broken = (extras.breaks > 0).then(|| {
        html!(r#"<p class="alert">The log is broken in {}, so calls may be missing. Run <code>sayso log verify</code>.</p>"#, counted(extras.breaks as u64, "place"))
    });
    // No text in the log can have known the nonce, so none can run as a script or a style.
    let nonce = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
    let page = html!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'nonce-{0}'; script-src 'nonce-{0}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sayso report {1}</title><style nonce="{0}">{2}</style></head>
<body><main><header><h1>Sayso report</h1><p>{3} tool calls · {1} · {4}</p></header>
{5}{6}</main><script type="module" nonce="{0}">{7}</script></body></html>
"#,
        nonce,
        report.dates(),
        Markup::trusted(include_str!("page.css")),
        report.calls,
        TimeZone::system().iana_name().unwrap_or("local time"),
        broken.unwrap_or_default(),
        body,
        Markup::trusted(include_str!("page.js"))
    );
    Ok(page.to_string())
}

fn note(text: &str) -> Markup {
    html!(r#"<p class="note">{}</p>"#, Markup::prose(text))
}

fn when(time: Timestamp) -> String {
    TimeZone::system()
        .to_datetime(time)
        .strftime("%b %-d, %H:%M")
        .to_string()
}

/// A list that shows its first few items and folds the rest, or else the sentence for `none`.
fn list(items: impl Iterator<Item = Markup>, none: &str) -> Markup {
    let mut items = items.map(|item| html!("<li>{}</li>", item));
    let first: Markup = items.by_ref().take(UNFOLDED).collect();
    let rest: Vec<_> = items.collect();
    if first.is_empty() {
        return note(none);
    }
    let folded = (!rest.is_empty()).then(|| {
        html!(
            r#"<details><summary>{} more</summary><ul class="cases">{}</ul></details>"#,
            rest.len() as u64,
            Markup::from_iter(rest)
        )
    });
    html!(
        r#"<ul class="cases">{}</ul>{}"#,
        first,
        folded.unwrap_or_default()
    )
}

/// A list's item: a command, a few words beside it, and sentences below.
fn case(command: &str, aside: Markup, below: Markup) -> Markup {
    html!(
        r#"<div><code class="call">{}</code><span class="aside">{}</span></div>{}"#,
        command,
        aside,
        below
    )
}

fn headline(report: &Report) -> Markup {
    let counts = &report.interruptions;
    let tile = |title: &str, count: u64, detail: Markup| {
        html!(
            "<div><dt>{}</dt><dd><b>{}</b> {}<small>{}</small></dd></div>",
            title,
            count,
            if count == 1 { "prompt" } else { "prompts" },
            detail
        )
    };
    let enforce = match report.shadow.total {
        0 => "Enforce was on throughout".into(),
        _ => html!(
            "{} fewer and {} more, had it been on",
            counts.enforce_would_save,
            counts.enforce_would_add
        ),
    };
    html!(
        r#"<dl class="tiles">{}{}{}</dl>{}"#,
        tile(
            "Without Sayso",
            counts.without_sayso,
            "what your agents ask by themselves".into()
        ),
        tile(
            "With Sayso",
            counts.with_sayso,
            html!("{} saved, {} added", counts.saved, counts.added)
        ),
        tile("Under Enforce", counts.under_enforce, enforce),
        note(&report.remarks().join(" "))
    )
}

fn who_decided(report: &Report) -> Markup {
    html!(
        "{}{}{}",
        charts::who_decided(&report.decided),
        groups("Project", &report.projects),
        groups("Person", &report.people)
    )
}

fn groups(title: &str, groups: &BTreeMap<String, PromptCounts>) -> Markup {
    if groups.len() < 2 {
        return Markup::default();
    }
    let rows = PromptCounts::busiest(groups)
        .take(MAX_GROUPS)
        .map(|(name, counts)| {
            html!(
                r#"<tr><th scope="row">{}</th><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>"#,
                name,
                counts.calls,
                counts.with_sayso,
                counts.saved,
                counts.added
            )
        });
    html!(
        r#"<table class="groups"><thead><tr><th>{}</th><th>Calls</th><th>Prompts</th><th>Saved</th><th>Added</th></tr></thead><tbody>{}</tbody></table>"#,
        title,
        rows.collect::<Markup>()
    )
}

fn added(report: &Report) -> Markup {
    let items = report.added.iter().map(|added| {
        case(
            &added.call,
            counted(added.prompts, "prompt").into(),
            html!(
                "{}<p>{}</p>",
                note(&added.reason),
                Markup::prose(&added.remedy)
            ),
        )
    });
    list(items, "Sayso added none.")
}

fn fate(call: &SampledCall) -> Markup {
    html!(
        r#"<span class="fate"><i class="{}"></i>{}</span>"#,
        charts::colour(call.fate),
        call.fate.words()
    )
}

fn cases(calls: &Newest, why: fn(&SampledCall) -> &str, none: &str) -> Markup {
    let item = |call: &SampledCall| {
        let aside = html!("{} · {} · {}", fate(call), &call.project, when(call.time));
        case(&call.text, aside, note(why(call)))
    };
    list(calls.values().rev().map(|call| item(call)), none)
}

fn stopped(report: &Report) -> Markup {
    cases(
        &report.samples.stopped,
        |call| &call.message,
        "Sayso stopped nothing.",
    )
}

fn copies(copies: Option<&[UndoableCopy]>) -> Markup {
    let Some(copies) = copies else {
        return note("Copies stay on each person's machine, where `sayso undo --list` shows them.");
    };
    let items = copies.iter().map(|copy| {
        let holds = html!(
            "<p class=\"note\">{} ({}), copied {}</p>",
            counted(copy.files, "file"),
            size_in_words(copy.bytes),
            Markup::prose(&copy.occasion)
        );
        case(
            &format!("sayso undo {}", copy.id),
            html!("in {} · {}", &copy.project, when(copy.time)),
            holds,
        )
    });
    list(
        items,
        "No copy is kept now. Sayso makes one before a call removes or overwrites work that git does not have.",
    )
}

fn disagreements(report: &Report) -> Markup {
    if report.judge.is_empty() {
        return note("No judge has been asked. `sayso mode` says whether one is set up.");
    }
    html!(
        "<h3>It allowed what you did not approve</h3>{}<h3>You approved what it did not allow</h3>{}",
        cases(
            &report.samples.judge_too_bold,
            |call| &call.judge_said,
            "Never."
        ),
        cases(
            &report.samples.judge_too_wary,
            |call| &call.judge_said,
            "Never."
        )
    )
}

fn rules(report: &Report) -> Markup {
    if report.rules.is_empty() {
        return note("No command came up often enough, and safely enough, for a rule.");
    }
    let lines = report
        .rules
        .iter()
        .map(|rule| html!("{} <span># {}</span>\n", &rule.command, rule.saving()));
    html!(
        "{}<pre tabindex=\"0\">{}</pre>",
        note(
            "Run them in the project that they are for, or add `--user`. They save prompts once Enforce is on."
        ),
        lines.collect::<Markup>()
    )
}

fn calls(report: &Report) -> Markup {
    let shown: BTreeMap<_, _> = report
        .samples
        .quiet
        .iter()
        .chain(&report.samples.notable)
        .collect();
    let rows = shown.values().rev().map(|call| {
        let user = call.user.as_ref().filter(|_| report.people.len() > 1);
        html!(
            "<tr data-fate=\"{}\"><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td><code class=\"call\">{}</code></td></tr>\n",
            charts::colour(call.fate), call.seq.to_string(), when(call.time), &call.project,
            user.map_or(call.agent.clone(), |user| format!("{user}, {}", call.agent)), call.needed, fate(call), &call.text
        )
    });
    let options = report.decided.keys().map(|fate| {
        html!(
            r#"<option value="{}">{}</option>"#,
            charts::colour(*fate),
            fate.words()
        )
    });
    let cut = ((shown.len() as u64) < report.calls).then(|| {
        format!("The table has the newest {MAX_ROWS} calls that were put to you or blocked, and the newest {MAX_ROWS} others. ")
    });
    html!(
        r#"{}<div class="filters" hidden><label>Search <input type="search" id="search" placeholder="command or project"></label>
<label>Outcome <select id="fate"><option value="">any</option>{}</select></label><output id="count"></output></div>
<div class="scroll" tabindex="0" role="region" aria-label="Calls"><table class="calls">
<thead><tr><th>#</th><th>Time</th><th>Project</th><th>Agent</th><th>Needed</th><th>Outcome</th><th>Call</th></tr></thead>
<tbody>{}</tbody></table></div>"#,
        note(
            &(cut.unwrap_or_default() + "`sayso log show NUMBER` says why a call went as it did.")
        ),
        options.collect::<Markup>(),
        rows.collect::<Markup>()
    )
}
