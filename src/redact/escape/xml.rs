//! The texts and attributes of XML and HTML.

use super::{
    Escape,
    code::{self, Language},
    place::{Span, string_end},
};

pub(super) fn spans(view: &str, html: bool) -> Vec<Span> {
    let (mut spans, mut at) = (Vec::new(), 0);
    let until = |from: usize, close: &str| string_end(view, from, close, None, true);
    while at < view.len() {
        let rest = &view[at..];
        if rest.starts_with("<![CDATA[") {
            let end = until(at + 9, "]]>");
            spans.push(Span::new(at + 9..end, Escape::Cdata));
            at = end + 3;
        } else if rest.starts_with("<!--") {
            at = until(at + 4, "-->") + 3;
        } else if rest.starts_with('<') {
            at = tag(view, at, &mut spans);
            if html && rest.starts_with("<script") {
                let end = until(at, "</script");
                let moved = |span: Span| Span { range: at + span.range.start..at + span.range.end, ..span };
                spans.extend(code::spans(&view[at..end], Language::JavaScript).into_iter().map(moved));
                at = end;
            }
        } else {
            let end = until(at, "<");
            spans.push(Span::new(at..end, Escape::XmlText));
            at = end;
        }
    }
    spans
}

/// Notes the attributes of the tag at `at`, and returns where it ends.
fn tag(view: &str, mut at: usize, spans: &mut Vec<Span>) -> usize {
    while let Some(sign) = view[at..].find(['>', '"', '\'']).map(|skipped| at + skipped) {
        if view[sign..].starts_with('>') {
            return sign + 1;
        }
        let end = string_end(view, sign + 1, &view[sign..=sign], None, true);
        spans.push(Span::new(sign + 1..end, Escape::XmlAttribute));
        at = view.len().min(end + 1);
    }
    view.len()
}
