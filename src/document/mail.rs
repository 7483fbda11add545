//! A mail's headers, bodies and attachments.

use std::sync::LazyLock;

use mail_parser::{HeaderValue, Message, MessageParser, MimeHeaders, PartType, decoders::html::html_to_text};
use regex::bytes::Regex;

use super::{Content, Ocr, Unreadable, read_within, wraps};

/// Headers from the first line on, of which one says that the rest may be encoded. Any other mail is plain text.
pub(super) fn is_one(start: &[u8]) -> bool {
    static HEADERS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\A(?:\xEF\xBB\xBF)?(?:[a-z][\w.-]*:.*\n(?:[ \t].*\n)*)+").expect("the tests run it")
    });
    static SIGNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?im-u)^(?:\xEF\xBB\xBF)?(?:from|received):",
            r"(?im-u)^(?:mime-version|content-type|content-transfer-encoding|received):|=\?[\w-]+\?[bq]\?",
        ]
        .map(|sign| Regex::new(sign).expect("the tests run it"))
    });
    HEADERS.find(start).is_some_and(|headers| SIGNS.iter().all(|sign| sign.is_match(headers.as_bytes())))
}

pub(super) fn read(bytes: &[u8], ocr: Ocr, depth: usize) -> Result<Content, Unreadable> {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let message = MessageParser::default().parse(bytes).ok_or(Unreadable::Damaged("mail"))?;
    of_message(&message, ocr, depth)
}

fn of_message(message: &Message, ocr: Ocr, depth: usize) -> Result<Content, Unreadable> {
    if depth > 8 {
        return Err(Unreadable::TooLarge("8 mails inside one another"));
    }
    let header = |header: &mail_parser::Header| {
        let value = match &header.value {
            HeaderValue::Address(addresses) => {
                let spelled = addresses.iter().map(|to| match (to.name(), to.address()) {
                    (Some(name), Some(address)) => format!("{name} <{address}>"),
                    (name, address) => name.or(address).unwrap_or_default().into(),
                });
                spelled.collect::<Vec<_>>().join(", ")
            }
            HeaderValue::Text(text) => text.to_string(),
            HeaderValue::TextList(texts) => texts.join(", "),
            HeaderValue::DateTime(time) => time.to_rfc822(),
            HeaderValue::Received(_) => {
                let raw = message.raw_message.get(header.offset_start as usize..header.offset_end as usize)?;
                String::from_utf8_lossy(raw).split_whitespace().collect::<Vec<_>>().join(" ")
            }
            _ => return None,
        };
        // The rest is about the encoding, which is gone, or signs it.
        let name = header.name().to_lowercase();
        let is_read = !["content-", "mime-", "dkim-", "arc-"].iter().any(|start| name.starts_with(start));
        is_read.then(|| format!("{}: {value}\n", header.name()))
    };
    let mut content = Content::from(message.headers().iter().filter_map(header).collect::<String>());
    let mut bodies = Vec::new();
    for (number, part) in message.parts.iter().enumerate() {
        let is_sealed = part.content_type().and_then(|kind| kind.subtype()).is_some_and(|kind| {
            ["encrypted", "pkcs7-mime", "x-pkcs7-mime"].iter().any(|sealed| kind.eq_ignore_ascii_case(sealed))
        });
        let read = match &part.body {
            _ if is_sealed && number == 0 => return Err(Unreadable::Encrypted),
            _ if is_sealed => Err(Unreadable::Encrypted),
            PartType::Multipart(_) => continue,
            _ if part.is_encoding_problem && part.attachment_name().is_some() => Err(Unreadable::Damaged("attachment")),
            PartType::Text(text) if part.attachment_name().is_some() => Ok(text.to_string().into()),
            PartType::Text(text) => Ok(wraps::joined(text).into()),
            PartType::Html(html) => {
                Ok(html_to_text(&html.replace("</td>", "\t</td>").replace("</tr>", "<br></tr>")).into())
            }
            PartType::Message(inner) => of_message(inner, ocr, depth + 1),
            PartType::Binary(bytes) | PartType::InlineBinary(bytes) => read_within(bytes, ocr, depth + 1),
        };
        // Most mail says the same twice, as text and as HTML.
        let words = read.as_ref().map(|read| read.text.split_whitespace().collect::<String>()).ok();
        if words.is_some() && bodies.contains(&words) {
            continue;
        }
        bodies.push(words);
        content.text.push('\n');
        content.text.extend(part.attachment_name().map(|name| format!("Attachment: {name}\n")));
        content.add("an attachment", read);
    }
    Ok(content)
}
