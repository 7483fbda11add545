//! How each format holds a password.

/// How a password is spelled, or `None` if the format has no such spelling for it.
type Spelling = fn(&str) -> Option<String>;

/// The family, a text with `§` in the password's place, and the spelling there.
pub const FORMATS: &[(&str, &str, Spelling)] = &[
    (".env", "PORT=80\nDB_PASSWORD=§\nDEBUG=1\n", pasted),
    (".env", "SMTP_PASS=§", one_word),
    (".env", "export ADMIN_PASSWORD=§ # rotated\r\nPORT=80\r\n", pasted),
    (".env", "A=1\r\nDB_PASSWORD=\"§\"\r\nB=\"2\"\r\n", backslashed),
    (".env", "DB_PASSWORD=\"§\" # the \"old\" one\n", backslashed),
    (".env", "export PGPASSWORD='§' # it's new\nB='2'\n", shell),
    (".env", "DB_PASSWORD='§'\nB='2'\n", as_it_is),
    (".env, other names", "JWT_SECRET=§\nPORT=80\n", one_word),
    (".env, other names", "DB_PASSWORD_PROD='§'\n", shell),
    (".env, other names", "     3\tDB_PASSWORD=§\n     4\tPORT=80\n", pasted),
    (".env, other names", "app/.env:3:DB_PASSWORD=§\n", pasted),
    ("JSON", r#"{"user":"ann","password":"§","port":80}"#, backslashed),
    ("JSON", "{\n  \"db\": {\n    \"adminPassword\": \"§\"\n  }\n}\n", backslashed),
    ("JSON", r#"[{"name":"DB_PASSWORD","value":"§"},{"name":"A","value":""}]"#, backslashed),
    ("JSON", r#"{"password":"§"}"#, safe_for_html),
    ("CSV", "user,password,role\nann,§,admin\nbo,,guest\n", cell),
    ("CSV", "password,2024\r\n§,1\r\n", cell),
    ("CSV", "\"user\";\"password\"\n\"ann\";\"§\"\n\"bo\";\"\"\n", doubled),
    ("CSV", "name,url,username,password\nshop,shop.example,ann,\"§\"", doubled),
    ("CSV", "user\tpassword\tnote\nann\t§\t5\" disk\n", pasted),
    ("YAML", "db:\n  password: §\n  port: 80\n", plain_scalar),
    ("YAML", "db:\n  - password: '§' # old\n    user: 'ann'\n", apostrophes_doubled),
    ("YAML", "password: \"§\"\n", backslashed),
    ("YAML", "env:\n  - name: DB_PASSWORD\n    value: §\n", plain_scalar),
    ("YAML", "environment:\n  - DB_PASSWORD=§\n  - PORT=80\n", pasted),
    ("YAML", "password: |-\n  §\nport: 80\n", one_word),
    ("TOML", "[db]\npassword = \"§\" # old\n", backslashed),
    ("TOML", "db = { password = '§', port = 80 }\n", |password| {
        as_it_is(password).filter(|_| !password.contains('\''))
    }),
    ("INI", "[db]\r\npassword = §\r\nport = 80\r\n", pasted),
    ("INI", "spring.datasource.password=§\nserver.port=80\n", property),
    ("XML", "<db><password>§</password><port>80</port></db>", xml),
    ("XML", "<password><![CDATA[§]]></password>", as_it_is),
    ("XML", "<db user=\"ann\" password=\"§\" port=\"80\"/>", xml),
    ("XML", "<add key=\"DbPassword\" value=\"§\" />", xml),
    ("connection string", "Server=db;User Id=ann;Password=§;Connect Timeout=30", field),
    ("connection string", "Server=db;Password=\"§\";Encrypt=True", doubled),
    ("connection string", "Driver={SQL Server};Uid=ann;Pwd={§};", |password| Some(password.replace('}', "}}"))),
    ("connection string", "<add connectionString=\"Data Source=db;Password=§\" />", |password| xml(&field(password)?)),
    ("connection string", "host=db password='§' dbname=shop", |password| escape(password, "\\'")),
    ("URL", "DATABASE_URL=postgres://ann:§@db.internal:5432/shop\n", one_word),
    ("URL", "see <redis://:§@localhost>.", percent),
    ("URL", "ann:§@tcp(db:3306)/shop", one_word),
    ("query", "GET /login?user=ann&password=§&next=1 HTTP/1.1", percent),
    ("query", "curl 'https://shop.example/?password=§' -v", |password| percent(&password.replace('\'', "~"))),
    ("query", "password=§&remember=1", percent),
    ("flag", "login --password '§' --verbose", shell),
    ("flag", "login --user ann --password=\"§\" && ls", |password| escape(password, "\\\"$`")),
    ("flag", "login --password § --verbose", |password| escape(password, " !\"#$&'()*;<>?[\\]`{|}~")),
    ("flag", "docker run -e DB_PASSWORD='§' shop", shell),
    ("flag", "mysql -u root -p'§' shop", shell),
    ("flag", "curl -u 'ann:§' localhost", shell),
];

#[expect(clippy::unnecessary_wraps, reason = "it is a spelling")]
fn as_it_is(password: &str) -> Option<String> {
    Some(password.into())
}

/// With no quotes and no escapes, unless its own first and last characters would be read as quotes.
fn pasted(password: &str) -> Option<String> {
    let is_in = |quote: char| password.starts_with(quote) && password.ends_with(quote);
    as_it_is(password).filter(|_| !['"', '\'', '`'].into_iter().any(is_in))
}

fn one_word(password: &str) -> Option<String> {
    pasted(password).filter(|_| !password.contains(' '))
}

fn escape(password: &str, signs: &str) -> Option<String> {
    as_it_is(
        &password.chars().flat_map(|c| signs.contains(c).then_some('\\').into_iter().chain([c])).collect::<String>(),
    )
}

fn backslashed(password: &str) -> Option<String> {
    escape(password, "\\\"")
}

fn safe_for_html(password: &str) -> Option<String> {
    Some(escape(password, "\\\"/")?.replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e"))
}

fn property(password: &str) -> Option<String> {
    escape(&pasted(password)?, "\\:=#!")
}

fn shell(password: &str) -> Option<String> {
    as_it_is(&password.replace('\'', r"'\''"))
}

fn doubled(password: &str) -> Option<String> {
    as_it_is(&password.replace('"', "\"\""))
}

fn apostrophes_doubled(password: &str) -> Option<String> {
    as_it_is(&password.replace('\'', "''"))
}

fn cell(password: &str) -> Option<String> {
    as_it_is(password).filter(|_| !password.contains([',', '"']))
}

fn field(password: &str) -> Option<String> {
    pasted(password).filter(|_| !password.contains(';') && !password.starts_with(['"', '\'', '{']))
}

fn plain_scalar(password: &str) -> Option<String> {
    as_it_is(password).filter(|_| !password.starts_with(['"', '\'', '`']))
}

fn xml(password: &str) -> Option<String> {
    as_it_is(&password.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"))
}

/// As `encodeURIComponent` does.
fn percent(password: &str) -> Option<String> {
    let stays = |c: char| c.is_ascii_alphanumeric() || "-_.!~*'()".contains(c);
    let spell = |c: char| if stays(c) { c.to_string() } else { format!("%{:02X}", u32::from(c)) };
    as_it_is(&password.chars().map(spell).collect::<String>())
}
