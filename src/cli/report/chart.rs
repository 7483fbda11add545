//! Bar charts in plain HTML, so that their text keeps its size in a narrow window.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::summary::{Counts, Timeline};

const MOST_KINDS: usize = 12;

pub(super) fn over_time(timeline: &Timeline, measure: usize) -> Markup {
    let bars = || timeline.bars.iter().map(|(start, counts)| (start, counts[measure]));
    let most = bars().map(|(_, count)| count).max().unwrap_or_default();
    let spoken: Vec<_> =
        bars().filter(|(_, count)| *count > 0).map(|(start, count)| format!("{start}: {count}")).collect();
    html! {
        figure {
            figcaption { "Per " (timeline.step) ", UTC" }
            .scale { (number(most)) }
            .columns role="img" aria-label=(spoken.join("; ")) {
                @for (start, count) in bars() {
                    div title={ (start) ": " (number(count)) } {
                        @if count > 0 { .bar style={ "height:" (percent(count, most)) "%" } {} }
                    }
                }
            }
            .axis { @for (start, _) in [timeline.bars.first(), timeline.bars.last()].into_iter().flatten() { span { (start) } } }
        }
    }
}

pub(super) fn by_kind(title: &str, counts: &Counts) -> Markup {
    let mut rows: Vec<_> = counts.iter().map(|(kind, count)| (kind.as_str(), *count)).collect();
    rows.sort_by_key(|(_, count)| Reverse(*count));
    if rows.len() > MOST_KINDS {
        let others = rows.drain(MOST_KINDS - 1..).map(|(_, count)| count).fold(0, u64::saturating_add);
        rows.push(("all others", others));
    }
    let most = rows.iter().map(|(_, count)| *count).max().unwrap_or_default();
    html! {
        table.rows {
            caption { (title) }
            @for (kind, count) in rows {
                tr {
                    th scope="row" { (kind) }
                    td.track { .bar style={ "width:" (percent(count, most)) "%" } {} }
                    td.count { (number(count)) }
                }
            }
        }
    }
}

fn percent(count: u64, most: u64) -> u128 {
    (u128::from(count) * 100).div_ceil(most.max(1).into())
}

/// With commas between the thousands.
pub(super) fn number(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}
