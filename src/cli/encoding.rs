//! Writes a text in the encoding that it came in.

use std::{
    borrow::Cow,
    io::{self, IsTerminal},
};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Named {
    /// The text's encoding, such as shift-jis or utf-16le [default: by its byte order mark, or else UTF-8 or Windows-1252]
    #[arg(long, value_name = "NAME", value_parser = by_name)]
    pub encoding: Option<&'static Encoding>,
}

fn by_name(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or("see https://encoding.spec.whatwg.org/#names-and-labels")
}

/// The one to print in. JSON and a terminal get UTF-8.
pub fn for_output(own: &'static Encoding, json: bool) -> &'static Encoding {
    if json || io::stdout().is_terminal() { UTF_8 } else { own }
}

pub fn encode<'a>(text: &'a str, encoding: &'static Encoding) -> Result<Cow<'a, [u8]>> {
    if encoding == UTF_16LE || encoding == UTF_16BE {
        return Ok(text
            .encode_utf16()
            .flat_map(if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes })
            .collect());
    }
    match encoding.encode(text) {
        (bytes, _, false) => Ok(bytes),
        _ => {
            Err(Error::Argument(format!("a value has a letter that {} lacks. Save the text as UTF-8", encoding.name())))
        }
    }
}
