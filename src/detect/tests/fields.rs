use super::{assert_marks, cases, in_json, redact, scan, utf16};

pub const ODD_TABLES: &str = include_str!("odd-tables.txt");

const TABLE: &str = "name,Phone (home),order id,password,zip,born
Ann,«4155550142»,4242424242424242,«FAKEswordfish»,«10001»,«1/5/90»
\"Lee, Bo\",\"«02079460958»\",219-09-9999,\"«FAKE\"\"not,Live9»\",,
Cy,«4155550143»
";

#[test]
fn a_header_says_what_the_cells_are_however_the_file_was_saved() {
    assert_marks([";", "\t", "|", ", "].map(|separator| TABLE.replace(',', separator)));
    assert_marks(["\r\n", "\r", "\r\r\n", "\n\n"].map(|end| TABLE.replace('\n', end)));
    let tops = [
        "",
        "\u{feff}",
        "sep=,\n",
        "Customers\n",
        "Customers,,,,,\n,,,,,\n",
        "Customers, by region\n",
        "# 2 rows\n\n",
        "Who,,,Login,,\n",
    ];
    assert_marks(tops.map(|top| format!("{top}{TABLE}")));
}

#[test]
fn an_odd_cell_or_name_leaves_the_rest_of_a_table_read() {
    assert_marks(cases(ODD_TABLES));
    assert_marks(cases(ODD_TABLES).map(|table| table.replace('\n', "\r\n")));
    assert_marks(cases(ODD_TABLES).map(|table| in_json(&table)));
    assert_marks(cases(ODD_TABLES).map(|table| in_json(&in_json(&table))));
    assert_marks([format!("note,password\n\"{}\",«Xk29fjq1»\n", "a long, long line\n".repeat(1000))]);
}

#[test]
fn a_header_tells_a_date_of_birth_from_other_dates() {
    let found = scan(&utf16("dob,hired\n1990-01-15,2020-01-15\n"));
    assert_eq!(found.iter().map(|entity| entity.routine).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_table_is_read_inside_a_json_string() {
    let json = serde_json::json!({ "output": "phone,name\n4155550142,\"Lee, Bo\"\n4155550143,Cy" }).to_string();
    assert_eq!(redact(&json), r#"{"output":"phone,name\n[PHONE_1],\"[PERSON_1]\"\n[PHONE_1],[PERSON_1]"}"#);
}

#[test]
fn printed_tables_and_single_columns_are_read() {
    assert_marks([
        "Staff:\n\n| Name | **SSN** | Badge |\n|---|:-:|---|\n| Ann | «219099999» | 418273645 |\n\n418273645",
        " id | mobile\n----+------------\n 17 | «4155550142»\n(1 row)",
        "+----+------------+\n| id | mobile     |\n+----+------------+\n| 17 | «4155550142» |\n+----+------------+",
        "phone\n«4155550142»\n«4155550143»\n",
        "name,ssn\nAnn,«219099999».0\nBo,«219099998».00\n",
        "field,value\nphone,«4155550142»\n",
    ]);
}

#[test]
fn a_sql_column_says_what_its_values_are() {
    assert_marks([
        "INSERT INTO users (id, `name`, phone, password) VALUES (418273645, 'O''Neil, (Bo)', «4155550142», '«FAKEswordfish»'),\n  (2, NULL, N'«4155550143»', NULL);",
        "insert into t(created, ssn, invoice_no)\nvalues (now(), '«219099999»', '415-555-0142')",
        "CREATE TABLE `t` (\n `id` decimal(10,0),\n `fax` varchar(20),\n PRIMARY KEY (`id`)\n);\nINSERT INTO `t` VALUES (2093817465,'«4155550142»');",
        "COPY public.t (id, phone) FROM stdin;\n2093817465\t«4155550142»\n2\t«4155550143»\n\\.\n3\t4155550144",
        "INSERT INTO users (name, password) VALUES (:name, hashedPassword), ($1, %(password)s)",
    ]);
}

#[test]
fn a_key_says_what_the_items_of_its_list_are() {
    assert_marks([
        r#"{"phones": ["«4155550142»", "«4155550143»"], "sizes": [4155550144, 4155550145]}"#,
        "phones:\n  - «4155550142»\n  - '«4155550143»'\nsizes:\n  - 4155550144\n",
    ]);
}

#[test]
fn a_name_beside_a_value_says_what_it_is() {
    assert_marks([
        "env:\n  - name: DB_PASSWORD\n    value: «FAKE0notLive»\n  - name: PORT\n    value: 4155550142\n",
        r#"[{"Key":"phone","Value":"«4155550142»"}]"#,
        r#"<add key="ApiKey" value="«FAKE0notLive»"/>"#,
        r#"field({ name: "password", value: newPassword1 })"#,
    ]);
}

#[test]
fn an_element_says_what_its_text_is_and_nothing_of_the_next() {
    assert_marks([
        r#"<phone type="str">«4155550142»</phone><fax>none</fax><qty>4155550143</qty>"#,
        "<tr><th>phone</th><td>«4155550142»</td></tr><tr><th>fax</th><td></td></tr><tr><th>qty</th><td>4155550143</td>",
        r#"{"phone2":"«4155550142»"}"#,
    ]);
}

const ALIGNED: &str = "name          ssn         phone
Marta Reyes   «536228170»   «4155550142»
Li Wei        «289443016»   «6175550119»
";

#[test]
fn tables_are_read_as_tools_print_them() {
    let tables = [
        ALIGNED,
        "          name        ssn\n0  Marta Reyes  «536228170»\n1       Li Wei  «289443016»\n",
        "┌────────┬───────────┐\n│  name  │    ssn    │\n├────────┼───────────┤\n│ Li Wei │ «289443016» │\n└────────┴───────────┘\n",
        "<table><tr><th>Order</th><th>Phone</th></tr>\n<tr><td>4155550199</td><td><b>«4155550142»</b></td></tr></table>",
        "[[\"order\", \"ssn\"], [\"418273645\", \"«536228170»\"]]",
        "Nombre;Teléfono móvil;Contraseña\nAna;«612345678»;«Xk29fjq1»\n",
        "姓名,手机号\n李伟,«13812345678»\n",
    ];
    assert_marks(tables);
    assert_marks(tables.map(in_json));
}

#[test]
fn a_table_is_read_behind_a_margin() {
    let lines = ["name,ssn", "Marta Reyes,«536228170»", "Li Wei,«289443016»"];
    let margins: [fn(usize) -> String; 4] =
        [|n| format!("{n:6}\t"), |n| format!("{n}:"), |n| format!("data/people.csv:{n}:"), |_| "+".into()];
    assert_marks(margins.map(|margin| (1..).zip(lines).map(|(n, line)| margin(n) + line + "\n").collect::<String>()));
}

#[test]
fn a_second_table_has_its_own_header() {
    let orders = "418273645,2\n".repeat(2000);
    assert_marks([
        format!("order,items\n{orders}\nssn,items\n«536228170»,2\n"),
        format!("order,items\n{orders}\n{ALIGNED}"),
    ]);
}

#[test]
fn settings_in_columns_are_no_table_of_passwords() {
    assert_marks(["account\tinclude\tsu\npassword\tinclude\tsu\nsession\toptional\tpam_keyinit.so\n"]);
    assert_marks(["password\tuser\n«swordfish»\tann\n", "Users:\n\npassword     user\n«wrenTide42»   bo\n"]);
    assert_marks([
        "account   include   su\npassword  include   su\nsession   optional  pam_keyinit.so\nsession   include   su\n",
    ]);
}
