//! Where a picture or a document stands in a request, and how another takes its place.

use std::ops::Range;

use serde_json::{Value, json};

use super::{
    Reading,
    json::{Edits, Node},
};
use crate::{
    conversation::{Attachment, Part, Replacement},
    text::utf8,
};

/// One attachment's place.
#[derive(Clone, Copy)]
pub struct Attached<'a> {
    /// The block that holds it.
    pub block: Node<'a>,
    /// Its string, which is base64 or a `data:` URL.
    pub data: Node<'a>,
    /// Null beside a URL.
    pub media_type: Node<'a>,
    /// A block of text that can stand in the same list.
    pub as_text: fn(&str) -> Value,
}

impl<'a> Reading<'a> {
    /// Notes an attachment. `name` is that of its file, or null.
    pub(super) fn attach(&mut self, attached: Attached<'a>, name: Node) {
        if !attached.data.is_string() {
            return self.text(attached.data, Part::Block);
        }
        let data = attached.data.str();
        let data =
            data.strip_prefix("data:").and_then(|url| url.split_once(";base64,")).map_or(&*data, |(_, data)| data);
        self.attachments.push(Attachment { data: data.into(), name: name.is_string().then(|| name.str().into()) });
        self.attached.push(attached);
    }

    /// The address of a picture in a `block`, which may hold the picture itself.
    pub(super) fn media_url(&mut self, block: Node<'a>, url: Node<'a>, as_text: fn(&str) -> Value) {
        if url.0.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("\"data:")) {
            self.attach(Attached { block, data: url, media_type: Node::NULL, as_text }, Node::NULL);
        } else {
            self.text(url, Part::Block);
        }
    }
}

/// Returns where the blocks stood that are gone whole.
pub fn replace(all: &[Attached], replacements: Vec<Replacement>, edits: &mut Edits) -> Vec<Range<usize>> {
    let mut gone = Vec::new();
    for replacement in replacements {
        match replacement {
            Replacement::Text { index, text } => {
                let Attached { block, as_text, .. } = all[index as usize];
                let mut new = as_text(&utf8(&text));
                if let Some(marker) = block.get("cache_control").value().filter(Value::is_object) {
                    new["cache_control"] = marker;
                }
                edits.replace(block, new);
                gone.extend(edits.span(block, block));
            }
            Replacement::Picture { index, data, media_type } => {
                let attached = all[index as usize];
                let data =
                    if attached.media_type.is_null() { format!("data:{media_type};base64,{data}") } else { data };
                edits.replace(attached.data, json!(data));
                edits.replace(attached.media_type, json!(media_type));
            }
        }
    }
    gone
}
