//! The audit trails as one HTML page, with no script and no request.
//!
//! `summary` counts the records, `chart` draws the counts, and [`html`] puts the page together.

mod chart;
mod summary;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{
    Result,
    engine::stateless::hide_all,
    engine::trails::{self, Filter, Record, Verdict},
    text::abridge,
};
use summary::{Counts, MEASURES, MOST_CALLS, Summary};

pub fn html(state: &std::path::Path, filter: &Filter) -> Result<String> {
    let mut summary = Summary::default();
    trails::records(state, filter.clone(), |record| summary.add(record))?;
    let (timeline, verdict) = (summary.timeline(), trails::verify(state)?);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "FogClaw report" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { "FogClaw report" }
                p.note { (scope(&summary, filter)?) }
                (integrity(&verdict))
                @for (index, measure) in MEASURES.iter().enumerate() {
                    section.(measure.class) {
                        (heading(measure.title, &summary.kinds[index]))
                        p.note { (measure.note) }
                        @if !summary.kinds[index].is_empty() {
                            .pair {
                                (chart::over_time(&timeline, index))
                                (chart::by_kind(measure.kinds, &summary.kinds[index]))
                            }
                        }
                    }
                }
                (destinations(&summary)?)
                (guardian(&summary)?)
            }
        }
    };
    Ok(page.into_string())
}

fn scope(summary: &Summary, filter: &Filter) -> Result<String> {
    let Some((first, last)) = summary.span else { return Ok("There are no records to show.".into()) };
    let [first, last] = [first, last].map(|time| time.strftime("%F %R").to_string());
    let session = filter.session.as_deref().map(|key| shown(&format!(", in the session {key}"))).transpose()?;
    Ok(format!(
        "{} records, from {first} to {last} UTC{}.",
        chart::number(summary.records),
        session.unwrap_or_default()
    ))
}

fn heading(title: &str, counts: &Counts) -> Markup {
    let total = counts.values().copied().fold(0, u64::saturating_add);
    html! { h2 { (title) ": " span.total { (chart::number(total)) } } }
}

fn integrity(verdict: &Verdict) -> Markup {
    html! {
        @if verdict.ok {
            p #verify .intact {
                strong { "✓ The audit trails are intact." }
                " All " (chart::number(verdict.records.values().sum())) " records verify."
            }
        } @else {
            div #verify .broken {
                strong { "✗ The audit trails are not intact, so this report may be wrong." }
                ul { @for fault in &verdict.faults { li { (fault) } } }
            }
        }
    }
}

fn destinations(summary: &Summary) -> Result<Markup> {
    Ok(html! {
        section.destinations {
            h2 { "Destinations: " span.total { (summary.destinations.len()) } }
            @if !summary.destinations.is_empty() {
                table.calls {
                    thead { tr { @for title in ["Destination", "Calls", "Real values put back"] { th { (title) } } } }
                    tbody { @for (name, destination) in &summary.destinations {
                        @let values = destination.values.iter().map(|(label, count)| format!("{count} {label}"));
                        tr { td { (shown(name)?) } td { (chart::number(destination.calls)) } td { (values.collect::<Vec<_>>().join(", ")) } }
                    } }
                }
            }
        }
    })
}

fn guardian(summary: &Summary) -> Result<Markup> {
    Ok(html! {
        section.guardian {
            (heading("Decisions by the guardian", &summary.rulings))
            @if !summary.rulings.is_empty() { (chart::by_kind("By decision", &summary.rulings)) }
            @if !summary.notable.is_empty() {
                table.calls {
                    caption { "The latest calls that were destructive or stopped, up to " (MOST_CALLS) }
                    thead { tr { @for title in ["Time (UTC)", "Decision", "Call", "Reason"] { th { (title) } } } }
                    tbody { @for record in summary.notable.iter().rev() { (call(record)?) } }
                }
            }
        }
    })
}

fn call(record: &Record) -> Result<Markup> {
    let params = record.fields.get("params").unwrap_or_default();
    let what = params["command"].as_str().map_or_else(|| params.to_string(), String::from);
    Ok(html! {
        tr {
            td { (record.time.strftime("%F %T")) small { (shown(record.text("session"))?) } }
            td { strong { (shown(record.decision())?) } small { "by " (shown(record.text("by"))?) } }
            td { (shown(record.text("tool"))?) @if !params.is_null() { code { (shown(&what)?) } } }
            td { (shown(record.text("reason"))?) }
        }
    })
}

/// Today's rules may know a value that those at the time of the record did not.
fn shown(text: &str) -> Result<String> {
    Ok(abridge(hide_all(&text.into())?.as_str().unwrap_or_default(), 300))
}
