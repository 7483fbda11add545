use super::{assert_marks, in_json};

const KEY: &str = "Rk7Tq2Vn9Xw4Lc8Zm3Hb6Pd0";

#[test]
fn a_generated_value_under_a_keys_name_is_hidden() {
    let texts = [
        "#define MAPS_KEY \"«KEY»\"",
        "const weatherKey = '«KEY»';",
        "tool --license-key «KEY» --quiet",
        "X-Acme-Key: «KEY»",
        "Paste `«KEY»` into the access token field.",
        "NEWSAPI=«KEY»",
        "https://api.example.org/v1?appkey=«KEY»&q=1",
        "client.setApiKey(\"«KEY»\")",
    ];
    let texts = texts.map(|text| text.replace("KEY»", &format!("{KEY}»")));
    assert_marks(&texts);
    assert_marks(texts.map(|text| in_json(&text)));
}

#[test]
fn ids_hashes_and_names_pass() {
    assert_marks([
        format!("request_id={KEY}"),
        format!("cache_key: {KEY}"),
        format!("key: v3-yarn-deps-{KEY}"),
        format!("\"libdriver_sdk.so\": \"{KEY}\""),
        "privateKey = toText(pair.privateKey.export({\n".into(),
        "password = (await ask()).trim()".into(),
        "commit 9d2f7b14c8e6405a93b1f7d20c5e8a649d2f7b14".into(),
        "secret_name = \"prod/billing/database2\"".into(),
    ]);
}

#[test]
fn an_encoded_run_is_hidden_if_it_holds_a_value() {
    assert_marks([
        "$ base64 .env\n«REJfUEFTU1dPUkQ9WGsyOWZqcTEK»\n",
        "«44425f50415353574f52443d586b3239666a71310a»",
        "VGhlIGxlYXNlIHN0YXJ0cyBpbiBzcHJpbmcu",
    ]);
}
