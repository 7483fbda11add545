//! The `restore` subcommand.

use std::{
    collections::BTreeMap,
    io::{Read, Seek},
    path::{Path, PathBuf},
};

use encoding_rs::Encoding;
use serde::Deserialize;
use serde_json::json;

use super::{
    chunks::CHUNK,
    encoding::{self, Named},
    input::{self, Reader},
    mapping, print, print_bytes, utf8,
};
use crate::{
    Error, Result,
    engine::stateless::StandIns,
    text::{Text, utf16},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A redacted text, or without --mapping the output of `redact --json`; - for standard input
    #[arg(default_value = input::STANDARD_INPUT)]
    file: PathBuf,
    /// The file that `redact --mapping` wrote
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    #[command(flatten)]
    named: Named,
}

#[derive(Deserialize)]
struct Redacted {
    redacted_text: String,
    mapping: BTreeMap<String, String>,
}

pub fn run(Arguments { file, mapping, named }: &Arguments, json: bool) -> Result<()> {
    let Some(mapping) = mapping else {
        let text = input::read(file, named.encoding)?;
        // Serde's own messages would quote the values.
        let Redacted { redacted_text, mapping } = serde_json::from_str(&utf8(&text))
            .map_err(|_| Error::Argument("`restore` needs --mapping, or the output of `redact --json`".into()))?;
        let reader = Reader::new(file, redacted_text.as_bytes(), Some(encoding_rs::UTF_8));
        return restore(reader, &Vec::from_iter(mapping), json);
    };
    // Whoever writes to our input may also write the mapping.
    let mut source = input::rewindable(file, input::open(file)?)?;
    let mut entries = mapping::read(mapping)?;
    let noted: Vec<_> = entries.extract_if(.., |(key, _)| mapping::is_encoding_key(key)).collect();
    let own = encoding_of(file, &mut source, named.encoding, &noted)?;
    source.rewind().map_err(Error::file(file))?;
    restore(Reader::new(file, source, Some(own)), &entries, json)
}

/// Reads all of the input, so that nothing is printed of one that is damaged.
fn encoding_of(
    file: &Path,
    source: impl Read,
    named: Option<&'static Encoding>,
    noted: &[(String, String)],
) -> Result<&'static Encoding> {
    let (mut reader, mut text, mut checksum) =
        (Reader::new(file, source, named), Text::new(), crc32fast::Hasher::new());
    while !reader.ended {
        text.clear();
        reader.fill(&mut text, CHUNK)?;
        if !noted.is_empty() {
            checksum.update(utf8(&text).as_bytes());
        }
    }
    let key = mapping::encoding_key(checksum.finalize());
    let noted = noted.iter().find(|(other, _)| *other == key && !reader.is_known);
    Ok(noted.and_then(|(_, name)| Encoding::for_label(name.as_bytes())).unwrap_or(reader.encoding()))
}

fn restore(mut reader: Reader<impl Read>, entries: &[(String, String)], json: bool) -> Result<()> {
    let stand_ins = StandIns::new(entries.iter().map(|(stand_in, _)| utf16(stand_in)));
    let longest = entries.iter().map(|(stand_in, _)| stand_in.len()).max().unwrap_or_default();
    let mut text = Text::new();
    reader.fill(&mut text, 1)?;
    let encoding = encoding::for_output(reader.encoding(), json);
    let mut restored =
        String::from(if reader.has_mark && (json || encoding == reader.encoding()) { "\u{feff}" } else { "" });
    print(if json { r#"{"text":""# } else { "" })?;
    loop {
        reader.fill(&mut text, CHUNK + longest)?;
        // A stand-in that starts later may go on in the next part.
        let sure = if reader.ended { text.len() } else { text.len() - longest - 1 };
        let sure = sure + usize::from(matches!(text.get(sure), Some(0xDC00..=0xDFFF)));
        let mut copied = 0;
        for (range, index) in stand_ins.find(&text)?.into_iter().take_while(|(range, _)| range.start < sure) {
            restored.extend([&utf8(&text[copied..range.start]), entries[index].1.as_str()]);
            copied = range.end;
        }
        restored += &utf8(&text[copied..sure.max(copied)]);
        text.drain(..sure.max(copied));
        if json {
            let quoted = json!(restored).to_string();
            print(&quoted[1..quoted.len() - 1])?;
        } else {
            print_bytes(&encoding::encode(&restored, encoding)?)?;
        }
        restored.clear();
        if reader.ended {
            return print(if json { "\"}\n" } else { "" });
        }
    }
}
