//! The `redact` subcommand.

use std::{
    io::{self, BufRead, BufReader, Cursor, IsTerminal, Read, Seek, Write},
    path::{Path, PathBuf},
};

use encoding_rs::{Encoding, UTF_8};
use indicatif::ProgressBar;
use serde_json::{Map, Value, json};
use tempfile::SpooledTempFile;

use super::{
    chunks::{self, Find, Part},
    destination::Destination,
    documents::{self, Opened},
    encoding::{self, Named},
    input::{self, Reader, Rewindable},
    mapping, print, print_bytes, progress, utf8,
};
use crate::{
    Error, Result,
    config::Strategy,
    engine::stateless::{Chunked, Kind, Policy, Repeats},
    hosts::openclaw::state_folder,
    text::Text,
};

/// Enough of the text around a part to tell whether a number in it stands in JSON.
const SURROUNDINGS: usize = 4 << 10;
const SPOOL: &str = "a temporary file";

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, or - for standard input
    #[arg(default_value = input::STANDARD_INPUT)]
    file: PathBuf,
    /// What stands in a value's place [default: the `redactStrategy` setting]
    #[arg(long)]
    strategy: Option<Strategy>,
    /// Add the values to this file, for `restore`. Only you can read it
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    /// Also hide what the policy lets pass, such as dates and private addresses
    #[arg(long)]
    all: bool,
    /// Print the text of a PDF, an Office file, a mail or a picture
    #[arg(long)]
    text: bool,
    #[command(flatten)]
    named: Named,
}

/// The bytes of the text to redact, with their encoding if that is known.
fn text_of(arguments: &Arguments, policy: &Policy) -> Result<(Box<dyn Rewindable>, Option<&'static Encoding>)> {
    let (path, named) = (arguments.file.as_path(), arguments.named.encoding);
    let opened = Opened::new(path, named.is_some())?;
    match opened.kind {
        Kind::Pdf | Kind::Zip | Kind::Picture if !arguments.text => {
            return Err(documents::unread(
                path,
                &"it is a binary file. For the text of a document or a picture, add `--text`",
            ));
        }
        Kind::Mail if arguments.text => {}
        Kind::Text | Kind::Mail => return Ok((input::rewindable(path, opened.bytes)?, named)),
        _ => {}
    }
    let content = opened.content(&policy.config)?;
    content.gaps.iter().for_each(|gap| eprintln!("{}", documents::unread(path, gap)));
    Ok((Box::new(Cursor::new(content.text.replace('\0', " "))), Some(UTF_8)))
}

pub fn run(arguments: &Arguments, policy: &Policy, json: bool) -> Result<()> {
    let path = arguments.file.as_path();
    let mut series = Chunked::new(arguments.strategy.unwrap_or(policy.config.redact_strategy));
    let destination = |file| Ok::<_, Error>((file, Destination::new(file, &state_folder())?));
    let destination = arguments.mapping.as_deref().map(destination).transpose()?;
    // Before the lock, which whoever writes to our input may need.
    let (mut source, named) = text_of(arguments, policy)?;
    let mut kept = destination.map(|(file, destination)| resume(file, destination, &mut series)).transpose()?;
    let hidden = |text: &[u16]| if arguments.all { policy.scan(text) } else { policy.hidden(text) };
    let mut repeats = Repeats::new((!arguments.all).then_some(policy));
    series.teach(&mut repeats);
    // The bar would overwrite a line that is half printed.
    let bar = |bytes| if io::stdout().is_terminal() { ProgressBar::hidden() } else { progress::bar(bytes) };
    // Nothing is printed unless all of the input can be read and the values can be kept.
    let mut first = Reader::new(path, bar(input::size(path)).wrap_read(&mut source), named);
    read_through(&mut first, &hidden, &mut series, &mut repeats)?;
    let (bytes, has_mark, own) = (first.bytes_read, first.has_mark, first.encoding());
    drop(first);
    source.rewind().map_err(Error::file(path))?;

    let encoding = encoding::for_output(own, json || arguments.text);
    let mut output = Output::start(json, encoding, has_mark && (encoding == own || json), kept.is_some())?;
    let mut printed = Map::new();
    let with_repeats = |text: &[u16]| repeats.add_to(text, hidden(text)?);
    // What a log has gained since was not read through.
    chunks::scan(
        &mut Reader::new(path, bar(Some(bytes)).wrap_read(source.take(bytes)), Some(own)),
        &with_repeats,
        |part| {
            output.list(&part)?;
            let (text, values) = redact(part, &mut series);
            let entries = || values.iter().map(|(stand_in, value)| (stand_in.clone(), utf8(value).into()));
            if json {
                printed.extend(entries());
            }
            if let Some(kept) = &mut kept {
                kept.values.extend(entries());
            }
            output.write(&text)
        },
    )?;
    if let Some(mut kept) = kept {
        kept.values.extend(series.lookalikes().map(|lookalike| (lookalike.into(), lookalike.into())));
        // With its values gone, nothing else shows what the text was saved as.
        if let Some(checksum) = output.checksum.take().filter(|_| encoding != UTF_8) {
            kept.values.insert(mapping::encoding_key(checksum.finalize()), encoding.name().into());
        }
        kept.save()?;
    }
    output.finish(printed)
}

/// What `file` holds already, without which the texts redacted earlier could not be restored.
fn resume(file: &Path, destination: Destination, series: &mut Chunked) -> Result<mapping::Locked> {
    let kept = mapping::Locked::open(file, destination)?;
    for (stand_in, value) in kept.values.iter().filter(|(key, _)| !mapping::is_encoding_key(key)) {
        value.as_str().and_then(|value| series.adopt(stand_in, value)).ok_or_else(|| mapping::foreign(file))?;
    }
    Ok(kept)
}

/// Learns every value, since one may be recognised only at its last mention.
fn read_through(reader: &mut Reader<impl Read>, find: Find, series: &mut Chunked, repeats: &mut Repeats) -> Result<()> {
    chunks::scan(reader, find, |part| {
        series.reserve(&part.text[part.range.start..part.text.len().min(part.range.end + SURROUNDINGS)]);
        repeats.learn(part.text, &part.entities);
        Ok(())
    })
}

fn redact(mut part: Part, series: &mut Chunked) -> (String, Vec<(String, Text)>) {
    let before = part.range.start.min(SURROUNDINGS);
    let after = (part.text.len() - part.range.end).min(SURROUNDINGS);
    let start = part.range.start - before;
    for entity in &mut part.entities {
        (entity.start, entity.end) = (entity.start - start, entity.end - start);
    }
    let redaction =
        series.redact(&part.text[start..part.range.end + after], before..part.range.end - start, &part.entities);
    (utf8(&redaction.text[before..redaction.text.len() - after]), redaction.mapping)
}

struct Output {
    encoding: &'static Encoding,
    /// Of all that was put out, as long as that is ASCII.
    checksum: Option<crc32fast::Hasher>,
    /// The text, while it waits for its values to be saved.
    held: Option<SpooledTempFile>,
    /// For JSON. They wait for the end of the text, those of each part on one line.
    entities: Option<SpooledTempFile>,
}

impl Output {
    fn start(json: bool, encoding: &'static Encoding, has_mark: bool, holds_text: bool) -> Result<Self> {
        let spool = || tempfile::spooled_tempfile(input::SPOOL_BYTES);
        let mut output = Self {
            encoding,
            checksum: Some(crc32fast::Hasher::new()),
            held: holds_text.then(spool),
            entities: json.then(spool),
        };
        output.put(if json { r#"{"redacted_text":""# } else { "" })?;
        output.write(if has_mark { "\u{feff}" } else { "" })?;
        Ok(output)
    }

    fn put(&mut self, text: &str) -> Result<()> {
        let bytes = encoding::encode(text, self.encoding)?;
        self.checksum = self.checksum.take().filter(|_| bytes.is_ascii());
        self.checksum.iter_mut().for_each(|checksum| checksum.update(&bytes));
        self.held
            .as_mut()
            .map_or_else(|| print_bytes(&bytes), |held| held.write_all(&bytes).map_err(Error::file(SPOOL)))
    }

    fn write(&mut self, text: &str) -> Result<()> {
        if self.entities.is_none() {
            return self.put(text);
        }
        let quoted = json!(text).to_string();
        self.put(&quoted[1..quoted.len() - 1])
    }

    fn list(&mut self, part: &Part) -> Result<()> {
        let Some(waiting) = &mut self.entities else { return Ok(()) };
        let entities = part.entities.iter().map(|entity| {
            json!({ "label": entity.label, "start": part.offset + entity.start, "end": part.offset + entity.end })
        });
        let entities: Vec<_> = entities.map(|entity| entity.to_string()).collect();
        if entities.is_empty() {
            return Ok(());
        }
        writeln!(waiting, "{}", entities.join(",")).map_err(Error::file(SPOOL))
    }

    fn finish(self, mapping: Map<String, Value>) -> Result<()> {
        if let Some(mut held) = self.held {
            held.rewind().map_err(Error::file(SPOOL))?;
            let mut held = BufReader::with_capacity(chunks::CHUNK, held);
            while let block @ [_, ..] = held.fill_buf().map_err(Error::file(SPOOL))? {
                let length = block.len();
                print_bytes(block)?;
                held.consume(length);
            }
        }
        let Some(mut waiting) = self.entities else { return Ok(()) };
        print(&format!(r#"","mapping":{},"entities":["#, Value::Object(mapping)))?;
        waiting.rewind().map_err(Error::file(SPOOL))?;
        for (index, line) in BufReader::new(waiting).lines().enumerate() {
            print(if index == 0 { "" } else { "," })?;
            print(&line.map_err(Error::file(SPOOL))?)?;
        }
        print("]}\n")
    }
}
