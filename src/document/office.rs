//! Word, `PowerPoint` and Excel files, which are zipped XML.

use std::io::{Cursor, Read};

use quick_xml::{Reader, escape::resolve_predefined_entity, events::Event};
use zip::{ZipArchive, result::ZipError};

use super::{Content, Kind, Ocr, Picture, Unreadable, read_within, sheet, unknown, wraps};

const MOST_UNPACKED: u64 = 1 << 30;
const DAMAGED: Unreadable = Unreadable::Damaged("Office or zip file");
/// The start of each part's name that has text, in the order in which they are read.
const PARTS: [&str; 18] = [
    "word/header",
    "word/document",
    "word/footnotes",
    "word/endnotes",
    "word/footer",
    "word/comments",
    "word/charts/chart",
    "word/diagrams/data",
    "ppt/slides/slide",
    "ppt/notesSlides/notesSlide",
    "ppt/comments/",
    "ppt/charts/chart",
    "ppt/diagrams/data",
    "xl/comments",
    "xl/threadedComments/",
    "xl/drawings/drawing",
    "/media/",
    "/embeddings/",
];

pub(super) fn read(bytes: &[u8], ocr: Ocr, depth: usize) -> Result<Content, Unreadable> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(fault)?;
    let (mut names, mut size) = (Vec::new(), 0_u64);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(fault)?;
        if entry.encrypted() {
            return Err(Unreadable::Encrypted);
        }
        size = size.saturating_add(entry.size());
        names.push((String::from_utf8_lossy(entry.name_raw()).into_owned(), index));
    }
    if size > MOST_UNPACKED {
        return Err(Unreadable::TooLarge("1 GB when it is unpacked"));
    }
    let has = |start: &str| names.iter().any(|(name, _)| name.starts_with(start));
    let mut content = match () {
        () if has("xl/workbook.xml") => sheet::read(bytes)?.into(),
        () if has("word/document") || has("ppt/presentation") => Content::default(),
        () => return Err(unknown(bytes)),
    };
    // Slide 10 comes after slide 9.
    names.sort_by(|(one, _), (other, _)| (one.len(), one).cmp(&(other.len(), other)));
    for part in PARTS {
        let is_file = part.starts_with('/');
        let is_one = |name: &str| {
            if is_file {
                name.contains(part) && !name.ends_with('/')
            } else {
                name.starts_with(part) && !name.contains("_rels")
            }
        };
        for (_, index) in names.iter().filter(|(name, _)| is_one(name)) {
            let (entry, mut unpacked) = (archive.by_index(*index).map_err(fault)?, Vec::new());
            // An entry may lie about its size.
            let size = entry.size();
            entry.take(size).read_to_end(&mut unpacked).or(Err(DAMAGED))?;
            match Kind::of(&unpacked) {
                _ if !is_file => content.add("a part", Ok(wraps::joined(&text_in(&unpacked).ok_or(DAMAGED)?).into())),
                Kind::Picture if Picture::is_too_small_for_text(&unpacked) => {}
                // A drawing as SVG comes with a picture of it.
                Kind::Text if part == "/media/" => {}
                _ => content.add("a picture or an object in it", read_within(&unpacked, ocr, depth + 1)),
            }
        }
    }
    Ok(content)
}

fn fault(_: ZipError) -> Unreadable {
    DAMAGED
}

/// The paragraphs of a part, each on a line. A table's row is one line, with tabs between its cells.
fn text_in(xml: &[u8]) -> Option<String> {
    let (xml, ..) = encoding_rs::UTF_8.decode(xml);
    let (mut reader, mut text) = (Reader::from_str(&xml), String::new());
    let (mut is_text, mut cells, mut deleted) = (false, 0_usize, String::new());
    let mut is_deleted = false;
    loop {
        let said = match reader.read_event().ok()? {
            Event::Start(tag) => {
                match tag.local_name().as_ref() {
                    "t" | "text" | "v" | "instrText" => is_text = true,
                    "delText" => (is_text, is_deleted) = (true, true),
                    "tc" => cells += 1,
                    // The same again, for older programs; and the tab stops of a paragraph.
                    "Fallback" | "tabs" | "tabLst" => _ = reader.read_to_end(tag.name()).ok()?,
                    "tab" => text.push('\t'),
                    "br" | "cr" => text.push(if cells > 0 { ' ' } else { '\n' }),
                    _ => {}
                }
                continue;
            }
            Event::Empty(tag) => match tag.local_name().as_ref() {
                "tab" => "\t".into(),
                "br" | "cr" | "p" if cells == 0 => "\n".into(),
                "br" | "cr" => " ".into(),
                "noBreakHyphen" => "-".into(),
                _ => continue,
            },
            Event::End(tag) => {
                (is_text, is_deleted) = (false, false);
                match tag.local_name().as_ref() {
                    "del" => deleted.push('\n'),
                    "p" | "text" | "v" => text.push(if cells > 0 { ' ' } else { '\n' }),
                    "instrText" => text.push(' '),
                    "tc" => {
                        cells = cells.saturating_sub(1);
                        text.truncate(text.trim_end_matches(' ').len());
                        text.push('\t');
                    }
                    "tr" => {
                        text.pop();
                        text.push('\n');
                    }
                    _ => {}
                }
                continue;
            }
            Event::Text(words) if is_text => words.xml10_content(),
            Event::CData(words) if is_text => words.xml10_content(),
            Event::GeneralRef(name) if is_text => match name.resolve_char_ref().ok()? {
                Some(letter) => letter.to_string().into(),
                None => resolve_predefined_entity(&name)?.into(),
            },
            Event::Eof => break,
            _ => continue,
        };
        // What a tracked change has struck out is still in the file, but no part of the sentence.
        if is_deleted { &mut deleted } else { &mut text }.push_str(&said);
    }
    text.extend((!deleted.trim().is_empty()).then(|| format!("Deleted:\n{deleted}")));
    Some(text)
}
