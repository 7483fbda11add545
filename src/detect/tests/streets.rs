use super::assert_marks;

#[test]
fn a_street_is_known_by_its_type_or_by_what_stands_around_it() {
    assert_marks([
        "Sie zieht in die «Lindenallee 14» um.",
        "Mieszka przy «ul. Kwiatowa 7» od maja.",
        "Address: «Brekkevold 19»",
        "Adres zamieszkania: «Polna 12»",
        "The courier is at «46 Ironbark Circuit» now.",
        "서울 관악구 «봉천동 1598-12»에",
        "She lives at «4821 Tamarack Hollow» now.",
        "地址是北京市朝阳区«建国路88号»。",
    ]);
}

#[test]
fn other_numbers_beside_names_pass() {
    assert_marks([
        "See Chapter 12 and Figure 3.",
        "Windows 11 has 64 Core Processors.",
        "In 2019 Wall Street rose.",
        "By 1995 Main Street had changed.",
        "يتراوح بين 128 و3072، وتوصي باستخدام 768 أو 1536 أو 3072",
    ]);
}
