use serde_json::json;

use super::*;
use crate::text::{utf8, utf16};

fn prose(text: &str) -> Vec<String> {
    let text = utf16(text);
    sentences(&text, Writer::Tool).into_iter().map(|sentence| utf8(&text[sentence])).collect()
}

#[test]
fn prose_is_found_however_a_tool_wraps_it() {
    let mail = "Ask Mr. Oyelaran today. He knows (I hope);\n    so does Wen\n\n谢谢。再见";
    let expected = ["Ask Mr. Oyelaran today.", "He knows (I hope);", "so does Wen", "谢谢。", "再见"];
    let numbered = mail.lines().zip(1..).map(|(line, n)| format!("{n:6}\t{line}\n")).collect::<Vec<_>>().concat();
    let record = json!({ "id": 7, "body": mail, "size": 12 });
    for text in [mail.into(), mail.replace('\n', "\r\n"), numbered, record.to_string(), format!("{record:#}")] {
        let found = prose(&text);
        assert!(expected.iter().all(|sentence| found.contains(&(*sentence).into())), "{found:?}");
    }
    assert_eq!(prose("7,2026-01-05,spoke to Wen about it,12.50"), ["spoke to Wen about it"]);
    assert_eq!(prose("<td class=\"a\">Call Wen</td><td>12</td>"), ["Call Wen"]);
    assert_eq!(prose("Sum it up:\n\"\"\"\nWen (HR) called\n\"\"\""), ["Sum it up:", "Wen (HR) called"]);
}

#[test]
fn code_with_its_comments_and_logs_are_no_prose() {
    for text in [
        "/**\n * Made by the Page class.\n */\nexport function show(page: Page): void {\n  // Tell the user\n  return page;\n}",
        "\"\"\"Helps the Walker.\n\nIt walks far.\n\"\"\"\nimport os\n\n# Walk on\ndef walk(path):\n    path = 1\n    \"\"\"Walk there.\"\"\"\n    return not path",
        "2026-01-05T09:30:00Z INFO Worker started for the Queue\nJan  5 09:30:01 host cron[12]: Job has ended\nWARN the Queue is full",
        "fn same<Elem>(a: Elem) -> bool\nwhere\n    Elem: Eq + Hash + Clone,\n{\n    true\n}",
        &"function(e){return Error(\"Missing name\")}\\n;t=Babel(n);".repeat(30),
    ] {
        assert_eq!(prose(text), [""; 0]);
    }
    assert_eq!(prose("let a = 1;\nWen says that this fails"), ["Wen says that this fails"]);
}

#[test]
fn a_sentence_that_looks_a_little_like_code_or_a_log_is_prose() {
    for text in [
        "<p class=\"a\">I told Wen that he may go.</p>&nbsp;",
        "Date: Mon, 14 May 2001 16:39:00 -0700 charset=us-ascii I told Wen that he may go",
        "and Wen=20\nmay go",
        "with Colleen (HR) and Wen we agreed:",
        "I told Wen that he may see the file(s):",
        "Subject: FYI INFO: Wen may go",
        "status = open\n  Wen may go",
        "// Wen may go",
    ] {
        assert!(prose(text).concat().contains("Wen"), "{text}");
    }
}

#[test]
fn what_a_person_says_in_a_comment_is_read() {
    let text = utf16(&format!("{}// I have not told my wife about this yet\n", "let a = 1;\n".repeat(100)));
    assert_eq!([Writer::Person, Writer::Tool, Writer::Unknown].map(|writer| sentences(&text, writer).len()), [1, 0, 0]);
    assert_eq!(sentences(&text[text.len() - 900..], Writer::Unknown).len(), 1);
}
