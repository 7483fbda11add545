//! Generated passwords go from each source to each target, and the target's own parser reads them.

use std::{fs, process::Command};

use serde_json::json;
use yaml_rust2::{Yaml, YamlEmitter, YamlLoader};

use super::Agent;

const PIECES: [&str; 22] = [
    "$HOME", "${a}", "$(:)", "`:`", " #", ": ", "%41", "\\n", "\\\\", "\\u0041", "&amp;", "]]>", "''", "\"\"", "'''",
    "é", "😀", "://", "$$", "%s", " ", "\\'",
];

/// Each has a long run of letters, so that no two are alike and none is part of a template.
fn password(random: &mut fastrand::Rng) -> String {
    let core: String = (0..8).map(|_| random.alphanumeric()).collect();
    let mut noise = || -> String {
        let pieces = (0..random.usize(..5)).map(|_| match random.u8(..4) {
            0 => PIECES[random.usize(..PIECES.len())].into(),
            _ => {
                String::from(random.choice("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~a7".chars().collect::<Vec<_>>()).unwrap())
            }
        });
        pieces.collect()
    };
    [noise(), core, noise()].concat()
}

/// A file's name, and its text as a writer of that format leaves it, with the password marked.
fn sources(password: &str) -> Vec<(&'static str, String)> {
    let marked = |spelled: &str| match spelled.chars().next() {
        Some('"' | '\'') => {
            let quotes = if spelled.starts_with("'''") || spelled.starts_with("\"\"\"") { 3 } else { 1 };
            let (inside, close) = spelled[quotes..].split_at(spelled.len() - 2 * quotes);
            format!("{close}«{inside}»{close}")
        }
        _ => format!("«{spelled}»"),
    };
    let json = json!(password).to_string();
    let ascii: String = password.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<Vec<_>>().concat();
    let mut yaml = String::new();
    YamlEmitter::new(&mut yaml).dump(&Yaml::String(password.into())).unwrap();
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record([password]).unwrap();
    let csv = String::from_utf8(csv.into_inner().unwrap()).unwrap();
    let csv = csv.trim_end_matches('\n');
    let csv = if csv.starts_with('"') { format!("\"«{}»\"", &csv[1..csv.len() - 1]) } else { format!("«{csv}»") };
    let form: String = url::form_urlencoded::byte_serialize(password.as_bytes()).collect();
    let double = ["\\", "\"", "$", "`"].iter().fold(password.to_owned(), |text, c| text.replace(c, &format!("\\{c}")));
    let mut sources = vec![
        ("", format!("My password is «{password}» now.")),
        ("a.toml", format!("password = {}\n", marked(&toml::Value::from(password).to_string()))),
        ("a.py", format!("connect(password={})\n", marked(&json))),
    ];
    let known_by_their_looks = [
        ("a.json", format!("{{\"password\": {}}}", marked(&json))),
        ("a.json", format!("{{\"password\": \"«{ascii}»\"}}")),
        ("a.yaml", format!("db:\n  password: {}\n", marked(&yaml[4..]))),
        ("a.yaml", format!("db:\n  password: '«{}»'\n", password.replace('\'', "''"))),
        ("a.sh", format!("export PASSWORD='«{}»'\n", password.replace('\'', r"'\''"))),
        (".env", format!("PASSWORD=\"«{double}»\"\n")),
        (".env", format!("URL=postgres://me:«{}»@db/app\n", form.replace('+', "%20"))),
        ("a.xml", format!("<db><password>«{}»</password></db>", html_escape::encode_text(password))),
        ("a.xml", format!("<db password=\"«{}»\"/>", html_escape::encode_quoted_attribute(password))),
        ("a.csv", format!("user,password\nme,{csv}\n")),
    ];
    sources.extend(known_by_their_looks.into_iter().flat_map(|(name, text)| [(name, text.clone()), ("", text)]));
    sources
}

type Reader = fn(&str) -> Option<String>;

fn json(text: &str) -> Option<String> {
    serde_json::from_str::<serde_json::Value>(text).ok()?["p"].as_str().map(String::from)
}

fn toml(text: &str) -> Option<String> {
    toml::from_str::<toml::Table>(text).ok()?.get("p")?.as_str().map(String::from)
}

fn yaml(text: &str) -> Option<String> {
    let found = &YamlLoader::load_from_str(text).ok()?[0]["p"];
    found.as_str().or(found[1].as_str()).map(String::from)
}

fn dotenv(text: &str) -> Option<String> {
    // Unlike a shell, dotenvy does not let a backslash stand last in single quotes, or before a backquote.
    if text.contains('`') && (text.replace(r"'\''", "'").contains("\\'") || text.contains("\\`")) {
        return sourced(text);
    }
    dotenvy::from_read_iter(text.as_bytes()).flatten().find(|(key, _)| key == "P").map(|(_, value)| value)
}

fn xml(text: &str) -> Option<String> {
    let document = roxmltree::Document::parse(text).ok()?;
    document.root_element().attribute("p").or(document.root_element().text()).map(String::from)
}

fn csv(text: &str) -> Option<String> {
    Some(csv::Reader::from_reader(text.as_bytes()).records().next()?.ok()?[1].into())
}

fn url(text: &str) -> Option<String> {
    let url = url::Url::parse(text).ok()?;
    let spelled = url
        .password()
        .map_or_else(|| url.query().map(String::from), |found| Some(format!("p={}", found.replace('+', "%2B"))))?;
    url::form_urlencoded::parse(spelled.as_bytes()).find(|(key, _)| key == "p").map(|(_, value)| value.into())
}

/// What the script prints, or else what it leaves in a file.
fn sh(script: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let run = Command::new("sh").args(["-c", script]).current_dir(folder.path()).output().unwrap();
    let file = fs::read_dir(folder.path()).unwrap().next().map(|file| fs::read(file.unwrap().path()).unwrap());
    String::from_utf8(file.unwrap_or(run.stdout)).ok()
}

fn sourced(text: &str) -> Option<String> {
    sh(&format!("{text}\nprintf %s \"$P\""))
}

/// A file's name, or `exec` for a command; the text, with `@@` for the placeholder; and what reads the value from it.
const TARGETS: &[(&str, &str, Reader)] = &[
    ("b.json", r#"{"a": "\"", "p": "@@"}"#, json),
    ("b.json", r#"{"p": @@}"#, json),
    ("b.json", r#"{"p": "{\"p\": \"@@\"}"}"#, |text| json(&json(text)?)),
    ("b.json", r#"{"p": "https://me:@@@host/"}"#, |text| url(&json(text)?)),
    ("b.toml", "# it's\np = \"@@\"\n", toml),
    ("b.toml", "p = '@@' # a\n", toml),
    ("b.toml", "p = '''\n@@'''\n", toml),
    ("b.yaml", "a: it's\np: @@ # b\n", yaml),
    ("b.yml", "p: '@@'\n", yaml),
    ("b.yaml", "p: \"@@\"\r\n", yaml),
    ("b.yaml", "p: [a, @@, b]\n", yaml),
    ("b.yaml", "p:\n  - a\n  - P=@@\n", |text| Some(yaml(text)?[2..].into())),
    ("b.yaml", "p: |-\n  \"@@\nq: 1\n", |text| Some(yaml(text)?[1..].into())),
    ("b.yaml", "p: https://host/?a=1&p=@@\n", |text| url(&yaml(text)?)),
    (".env.local", "A=1\nP=@@\nB=2\n", dotenv),
    (".env.local", "P=\"@@\"\n", dotenv),
    (".env.local", "export P='@@'\n", sourced),
    (".env.local", "P=@@ # a\n", sourced),
    (".env.local", "A=1\nP=\"${A}@@\"\n", |text| Some(sourced(text)?[1..].into())),
    (".env.local", "P=postgres://me:@@@db/app\n", |text| url(&dotenv(text)?)),
    ("b.xml", "<a b=\">\">@@</a>", xml),
    ("b.xml", "<a p='@@'/>", xml),
    ("b.xml", "<a><![CDATA[@@]]></a>", xml),
    ("b.html", "<a p=\"https://host/?a=1&amp;p=@@\"></a>", |text| url(&xml(text)?)),
    ("b.csv", "url,p,c\nhttps://host/a,@@,1\n", csv),
    ("b.csv", "a,p\r\n\"x\r\ny\",\"@@\"\r\n", csv),
    ("b.sh", "# it's\nP=@@", sourced),
    ("b.sh", "P=\"$(printf %s \"@@\")\"", sourced),
    ("b.sh", "P=\"${UNSET_HERE:-@@}\"", sourced),
    ("run", "#!/bin/sh\nexport P='@@'", sourced),
    ("b.sh", "cat > b.yaml <<EOF\np: @@\nEOF", |text| yaml(&sh(text)?)),
    ("exec", "printf %s @@", sh),
    ("exec", "printf %s \"@@\"", sh),
    ("exec", "printf 'P=@@\\n' > .env", |text| dotenv(&sh(text)?)),
    ("exec", "printf %s '{\"p\": \"@@\"}'", |text| json(&sh(text)?)),
    ("exec", "printf %s \"{\\\"p\\\": \\\"@@\\\"}\"", |text| json(&sh(text)?)),
    ("exec", "printf %s https://me:@@@host/", |text| url(&sh(text)?)),
    ("exec", "printf P=@@ >> .env", |text| sourced(&sh(text)?)),
    ("exec", "cat > b.toml <<EOF\np = \"@@\"\nEOF", |text| toml(&sh(text)?)),
    ("exec", "cat <<'EOF' > .env\nP=@@\nEOF\n", |text| dotenv(&sh(text)?)),
    ("exec", "cat <<-EOF | tee b.csv\n\ta,p\n\t1,@@\n\tEOF", |text| csv(&sh(text)?)),
    ("exec", "cat > b.sh <<EOF\nprintf %s \"@@\"\nEOF", |text| sh(&sh(text)?)),
];

#[test]
fn a_password_from_any_source_is_the_same_password_in_every_target_and_is_known_there_again() {
    let mut random = fastrand::Rng::with_seed(9);
    for round in 0..92 {
        let (agent, password) = (Agent::quiet(), password(&mut random));
        let sources = sources(&password);
        let (name, source) = &sources[round % sources.len()];
        let placeholder = agent.learn(name, source);
        for (target, template, read) in TARGETS {
            let text = template.replacen("@@", &placeholder, 1);
            let written = match *target {
                "exec" => agent
                    .call("exec", json!({ "command": text }))
                    .map(|params| params["command"].as_str().unwrap().into()),
                _ => agent.write(target, &text),
            };
            let case = format!("from {name} {source}\nto {target} {template}\n{written:?}");
            let written = written.expect(&case);
            assert_eq!(read(&written).as_ref(), Some(&password), "{case}");
            if !template.contains("}@@") {
                assert_eq!(agent.recognises(&written), [placeholder.as_str()], "{case}");
            }
        }
    }
}

#[test]
fn each_source_is_read_as_its_writer_meant_it_and_is_written_back_byte_for_byte() {
    let mut random = fastrand::Rng::with_seed(10);
    let agent = Agent::quiet();
    for round in 0..920 {
        let password = password(&mut random);
        let sources = sources(&password);
        let (name, source) = &sources[round % sources.len()];
        let placeholder = agent.learn(name, source);
        let typed = agent.call("browser", json!({ "text": placeholder })).unwrap();
        assert_eq!(typed["text"], password, "{name} {source}");

        let file = if name.is_empty() { "notes" } else { name };
        let seen = [source.split('«').next().unwrap(), &placeholder, source.split('»').nth(1).unwrap()].concat();
        agent.save(file, source);
        assert_eq!(agent.write(file, &format!("{seen}\n")), Ok(source.replace(['«', '»'], "") + "\n"), "{name}");
    }
}
