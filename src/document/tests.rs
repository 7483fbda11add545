use std::{
    io::{Cursor, Write},
    path::Path,
};

use super::{Kind, Ocr, Unreadable, read, wraps::joined};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("__test__/documents").join(name)).unwrap()
}

fn text_of(bytes: &[u8]) -> String {
    read(bytes, Ocr::NONE).unwrap().text
}

fn zipped(name: &str, content: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(content).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_value_is_whole_in_each_format_however_it_was_split() {
    for name in ["letter.docx", "letter.pdf", "page.pdf", "slides.pptx", "tenants.xlsx", "mail.eml"] {
        let text = text_of(&sample(name));
        for words in ["marta.reyes@example.org", "536-22-8170", "4242 4242 4242 4242", "lease starts"] {
            assert!(text.contains(words), "{name} lacks {words}: {text}");
        }
    }
}

#[test]
fn cells_are_read_as_the_sheet_shows_them_and_under_their_header() {
    let text = text_of(&sample("tenants.xlsx"));
    assert!(text.contains("14/03/1984,\"1,250.50\"") && text.contains("Flat,SSN\nNorth,412557731"), "{text}");
    assert!(text_of(&sample("letter.docx")).contains("Flat\tSSN\nNorth\t412557731"));
}

#[test]
fn a_line_end_inside_a_value_goes_and_any_other_stays() {
    assert_eq!(
        joined("card 4242 4242\n4242 4242 ok\nSSN 536-22-\n8170\n"),
        "card 4242 4242 4242 4242 ok\nSSN 536-22-8170\n"
    );
    let apart = "ann@example.org\nbob@example.org\n415-555-0142\n2024\n";
    assert_eq!(joined(apart), apart);
}

#[test]
fn what_cannot_be_read_is_named_with_its_cause() {
    let cut = |name: &str| sample(name)[..3000].to_vec();
    let cause = |bytes: &[u8]| read(bytes, Ocr::NONE).unwrap_err();
    assert_eq!(cause(&sample("locked.pdf")), Unreadable::Encrypted);
    assert_eq!(cause(&cut("letter.pdf")), Unreadable::Damaged("PDF"));
    assert!(matches!(cause(&cut("letter.docx")), Unreadable::Damaged(_)));
    assert!(matches!(cause(&cut("screen.png")), Unreadable::Damaged(_)));
    assert!(matches!(cause(&sample("scanned.pdf")), Unreadable::NoOcr(_)));
    assert!(matches!(cause(&zipped("a.txt", b"text")), Unreadable::Unknown(_)));
    assert!(matches!(cause(b"\x7FELF\x02\x01\x01\0\0\0"), Unreadable::Unknown(_)));
}

#[test]
fn a_size_past_a_limit_is_refused_before_anything_is_unpacked() {
    let mut bomb = zipped("word/document.xml", b"<p/>");
    let entry = memchr::memmem::find(&bomb, b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&2_000_000_000_u32.to_le_bytes());
    let mut wide = sample("screen.png");
    wide[16..24].copy_from_slice(&[0, 0, 0x80, 0, 0, 0, 0x80, 0]);
    let checksum = crc32fast::hash(&wide[12..29]);
    wide[29..33].copy_from_slice(&checksum.to_be_bytes());
    for bytes in [bomb, wide] {
        assert!(matches!(read(&bytes, Ocr::NONE), Err(Unreadable::TooLarge(_))));
    }
}

#[test]
fn an_attachment_that_cannot_be_read_leaves_a_gap() {
    let mail = "From: a@example.org\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nHello\n--b\n\
        Content-Type: application/zip; name=a.zip\nContent-Transfer-Encoding: base64\n\nUEsDBAAAAAA=\n--b--\n";
    let content = read(mail.as_bytes(), Ocr::NONE).unwrap();
    assert!(content.text.contains("Hello") && content.gaps.len() == 1, "{content:?}");
}

#[test]
fn a_text_is_known_whatever_it_starts_with() {
    for text in ["BMI,name\n22,Ann\n", "MZ;count\n", "From: the desk of Ann\n\nHello"] {
        assert_eq!(Kind::of(text.as_bytes()), Kind::Text);
    }
    assert_eq!(text_of(b"Jos\xE9"), "José");
}
