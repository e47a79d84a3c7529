//! The page's charts, as inline SVG. Widths are percentages, so that labels keep their size on a narrow screen.

use super::markup::{Markup, html};
use crate::history::Fate;
use crate::report::PromptCounts;
use jiff::{ToSpan, civil::Date};
use std::collections::BTreeMap;

/// Past this many days, a bar stands for several.
const MAX_BARS: i32 = 31;
/// How many bars have their date and their figures written out.
const MAX_LABELS: usize = 8;
/// In pixels: the height that the bars share, and the room for a line of text.
const PLOT: f64 = 170.0;
const LINE: f64 = 20.0;

/// The counts of each run of days from the first to the last, and how many days a run has.
fn runs_of_days(days: &BTreeMap<Date, PromptCounts>) -> Option<(Vec<(Date, PromptCounts)>, i32)> {
    let (first, last) = (*days.keys().next()?, *days.keys().next_back()?);
    let length = (last - first).get_days() / MAX_BARS + 1;
    let runs = first
        .series(length.days())
        .take_while(|start| *start <= last)
        .map(|start| {
            let mut sum = PromptCounts::default();
            let within = days.range(start..=start.saturating_add((length - 1).days()));
            within.for_each(|(_, counts)| sum += *counts);
            (start, sum)
        });
    Some((runs.collect(), length))
}

/// Prompts saved above the line, and added below it.
pub fn by_day(days: &BTreeMap<Date, PromptCounts>) -> Markup {
    let Some((runs, length)) = runs_of_days(days) else {
        return Markup::default();
    };
    let most = |part: fn(&PromptCounts) -> u64| {
        runs.iter()
            .map(|(_, counts)| part(counts))
            .fold(1, u64::max) as f64
    };
    let most_up = most(|counts| counts.saved + counts.enforce_would_save);
    let scale = PLOT / (most_up + most(|counts| counts.added + counts.enforce_would_add));
    let (axis, slot) = (LINE + most_up * scale, 100.0 / runs.len() as f64);
    let (width, every) = ((slot * 0.6).min(9.0), runs.len().div_ceil(MAX_LABELS));
    let bars = runs.iter().enumerate().map(|(index, (start, counts))| {
        let middle = slot * (index as f64 + 0.5);
        let text = |class: &str, y: f64, words: Markup| html!(r#"<text class="{}" x="{}%" y="{}">{}</text>"#, class, middle, y, words);
        // `sign` is -1 upwards.
        let stack = |class: &str, sign: f64, real: u64, projected: u64| {
            let rect = |kind: &str, from: u64, count: u64| {
                let (near, height) = (axis + sign * from as f64 * scale, count as f64 * scale);
                html!(r#"<rect class="{} {}" x="{}%" y="{}" width="{}%" height="{}"/>"#, class, kind, middle - width / 2.0, near.min(near + sign * height), width, height)
            };
            let total = real + projected;
            let figure = (total > 0 && every == 1).then(|| text("figure", axis + sign * (total as f64 * scale + 10.0) + 4.0, total.into()));
            html!("{}{}{}", rect("real", 0, real), rect("projected", real, projected), figure.unwrap_or_default())
        };
        let date = (index % every == 0).then(|| text("date", PLOT + 2.8 * LINE, start.strftime("%b %-d").to_string().into()));
        html!(
            r#"<g role="img"><title>{}: {} saved, {} added. Enforce would have saved {} and added {}.</title>{}{}{}</g>"#,
            start.to_string(), counts.saved, counts.added, counts.enforce_would_save, counts.enforce_would_add,
            stack("saved", -1.0, counts.saved, counts.enforce_would_save),
            stack("added", 1.0, counts.added, counts.enforce_would_add),
            date.unwrap_or_default()
        )
    });
    let unit = (length > 1).then(|| html!("<li>Each bar is {} days.</li>", length.to_string()));
    html!(
        r#"<svg class="days" width="100%" height="{}" role="group" aria-label="Prompts saved and added by day">{}<line x1="0" x2="100%" y1="{2}" y2="{2}"/></svg>
<ul class="legend"><li><i class="saved"></i>saved</li><li><i class="saved projected"></i>Enforce would have saved</li>
<li><i class="added"></i>added</li><li><i class="added projected"></i>Enforce would have added</li>{3}</ul>"#,
        PLOT + 3.0 * LINE,
        bars.collect::<Markup>(),
        axis,
        unit.unwrap_or_default()
    )
}

/// The style sheet's name for a fate's colour.
pub fn colour(fate: Fate) -> &'static str {
    match fate {
        Fate::AllowedByRule => "rule",
        Fate::AllowedByJudge => "judge",
        Fate::LeftToAgent => "agent",
        Fate::Approved => "approved",
        Fate::Unanswered => "unanswered",
        Fate::NotApproved => "refused",
        Fate::Blocked => "blocked",
    }
}

/// One bar, shared out by who had the last word.
pub fn who_decided(decided: &BTreeMap<Fate, u64>) -> Markup {
    let (total, mut left) = (decided.values().sum::<u64>() as f64, 0.0);
    let (mut parts, mut legend) = (Vec::new(), Vec::new());
    for (&fate, &count) in decided {
        let share = 100.0 * count as f64 / total;
        parts.push(html!(
            r#"<rect class="{}" x="{}%" width="{}%" height="100%"/>"#,
            colour(fate),
            left,
            share
        ));
        legend.push(html!(
            r#"<li><i class="{}"></i>{} <b>{}</b> {}</li>"#,
            colour(fate),
            fate.words(),
            count,
            format!("({share:.0}%)")
        ));
        left += share;
    }
    html!(
        r#"<svg class="shares" width="100%" height="26" aria-hidden="true">{}</svg><ul class="legend">{}</ul>"#,
        Markup::from_iter(parts),
        Markup::from_iter(legend)
    )
}
