//! The commands that show values or decide what is hidden. They work in the owner's direct chat and in a terminal.

use super::{code, counted, listed, undoing::Undoing};
use crate::{
    Error, Result,
    detect::placeholder,
    engine::{Engine, SessionNames},
    redact::CLOSING,
    store::OwnerTerm,
    text::utf16,
};

const LONGEST_TEXT: usize = 500;
const QUOTES: [char; 12] = ['<', '>', '"', '\'', '`', '“', '”', '„', '‘', '’', '«', '»'];

/// What the owner wants to see or to change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verb {
    /// Hide this text from now on.
    Hide(String),
    /// Let it pass.
    Allow(String),
    /// Tell of the last turn, of the session with this key or else of the current one.
    Last(Option<String>),
    /// Give a placeholder's value.
    Show { placeholder: String, session: Option<String> },
    /// Say what is held of the person whom this text names.
    Find(String),
    /// Erase that.
    Forget(String),
    /// Say yes to a call that the proxy has blocked. The words are its code, "always", both or neither.
    Approve(String),
    /// The session's last message was private.
    Private,
    /// The one that made it local was not.
    NotPrivate,
    /// Take back what a turn did to files, or look at that.
    Undo(Undoing),
    /// List the standing approvals.
    Approvals,
    /// Take back the one with this number, or all.
    Revoke(Option<i64>),
}

impl Verb {
    /// `None` if `word` is no verb.
    pub fn parse(word: &str, rest: &str) -> Option<Result<Self>> {
        let (first, after) = rest.split_once([' ', '\t', '\n', '=']).unwrap_or((rest, ""));
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let usage = |usage: &str| Err(Error::Argument(format!("Write it as `{usage}`.")));
        Some(match word {
            "hide" => Ok(Self::Hide(rest.into())),
            "allow" => Ok(Self::Allow(rest.into())),
            "find" => Ok(Self::Find(rest.into())),
            "last" => Ok(Self::Last(given(rest))),
            "show" => Ok(Self::Show { placeholder: first.into(), session: given(after) }),
            // A phone turns two hyphens into a dash.
            "forget" if first.trim_start_matches(['-', '–', '—']).eq_ignore_ascii_case("value") && first.len() > 5 => {
                Ok(Self::Forget(after.into()))
            }
            "forget" => usage("/fogclaw forget --value TEXT"),
            "private" if rest.is_empty() => Ok(Self::Private),
            "not-private" | "not_private" | "notprivate" if rest.is_empty() => Ok(Self::NotPrivate),
            "not" if rest.eq_ignore_ascii_case("private") => Ok(Self::NotPrivate),
            "undo" | "redo" => Undoing::parse(word == "undo", rest).map(Self::Undo),
            "approvals" => Self::for_approvals(rest),
            _ => return None,
        })
    }

    /// From what follows `approvals`.
    pub fn for_approvals(rest: &str) -> Result<Self> {
        let usage = || Error::Argument("Write `approvals`, `approvals revoke 1` or `approvals revoke all`.".into());
        match rest.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            [] => Ok(Self::Approvals),
            ["revoke", "all"] => Ok(Self::Revoke(None)),
            ["revoke", number] => {
                number.trim_matches(['#', '.']).parse().map(Some).map(Self::Revoke).map_err(|_| usage())
            }
            _ => Err(usage()),
        }
    }
}

impl Engine {
    /// Answers a verb for the owner, who types `command` before one. With no name, `names` is the latest session.
    pub fn run_verb(&self, names: &SessionNames, verb: &Verb, command: &str) -> Result<String> {
        self.catch_up()?;
        match verb {
            Verb::Hide(text) | Verb::Allow(text) => {
                let hides = matches!(verb, Verb::Hide(_));
                let text =
                    self.text_of(names, text, &format!("{command} {} TEXT", if hides { "hide" } else { "allow" }))?;
                // "Baker, Tom" is one name, and "Tom Baker, Ann Lee" two.
                let several: Vec<_> = text.split([',', ';', '\n']).map(str::trim).collect();
                let is_list = several.iter().all(|one| {
                    one.contains([' ', '@']) && !one.contains(|c: char| c.is_ascii_digit() && !one.contains('@'))
                });
                let mut parts = Vec::new();
                for one in if is_list { several } else { vec![text.as_str()] } {
                    parts.extend(self.redactor.add_owner_term(OwnerTerm { text: one.into(), hides })?);
                }
                let (text, parts) = (code(&text), listed(parts.iter().map(|part| code(part)), 10));
                Ok(match (hides, parts.is_empty()) {
                    (false, _) => format!(
                        "{text} passes from now on, in every session: cloud models and channels get it as it is."
                    ),
                    (true, true) => format!("{text} is hidden from now on, in every session."),
                    (true, false) => format!(
                        "{text} is hidden from now on, in every session. So are {parts} and its spellings in file names."
                    ),
                })
            }
            Verb::Last(key) => self.last(&self.session_for(names, key.as_deref())?),
            Verb::Show { placeholder, session } => {
                let name = placeholder.trim_matches(QUOTES);
                let value = self.redactor.value_of(&self.session_for(names, session.as_deref())?, name)?;
                let unknown = || {
                    format!(
                        "That is no placeholder with a value in this session. Write it as `{command} show EMAIL_1`."
                    )
                };
                value
                    .map(|value| format!("{} is {}", code(name), code(&value)))
                    .ok_or_else(|| Error::Argument(unknown()))
            }
            Verb::Find(text) => self.find(&self.text_of(names, text, &format!("{command} find TEXT"))?),
            Verb::Forget(text) => self.erase(&self.text_of(names, text, &format!("{command} forget --value TEXT"))?),
            Verb::Approve(words) => self.answer_held(names, true, words)?.map_err(Error::Argument),
            Verb::Private | Verb::NotPrivate => self.correct(&self.session_for(names, None)?, verb),
            Verb::Undo(wish) => self.run_undo(names, *wish, command),
            Verb::Approvals => self.list_approvals(command),
            Verb::Revoke(number) => match self.store.transact(|store| store.revoke(*number))? {
                0 if number.is_some() => {
                    Err(Error::Argument(format!("No approval has that number. `{command} approvals` lists them.")))
                }
                count => {
                    Ok(format!("Took back {}. You are asked again from now on.", counted(count, "standing approval")))
                }
            },
        }
    }

    fn session_for(&self, names: &SessionNames, key: Option<&str>) -> Result<SessionNames> {
        if key.is_none() && names.title().is_some() {
            return Ok(names.clone());
        }
        let missing = if key.is_some() { "There is no session with that key." } else { "There has been no turn yet." };
        self.store.transact(|store| store.latest_session(key))?.ok_or_else(|| Error::Argument(missing.into()))
    }

    /// What the owner means by a text, which may stand in quotes or be a placeholder.
    fn text_of(&self, names: &SessionNames, given: &str, usage: &str) -> Result<String> {
        let given = given.trim().trim_end_matches(CLOSING);
        let text = given.strip_prefix(QUOTES).and_then(|text| text.strip_suffix(QUOTES)).unwrap_or(given).trim();
        let without_remark = text.strip_suffix(')').and_then(|text| text.split_once(" (")).map(|(name, _)| name);
        let text =
            without_remark.filter(|name| name.contains(char::is_alphabetic)).unwrap_or(text).trim_end_matches(CLOSING);
        if !(2..=LONGEST_TEXT).contains(&text.chars().count()) {
            return Err(Error::Argument(format!("Write it as `{usage}`, with 2 to {LONGEST_TEXT} characters.")));
        }
        let bracketed = format!("[{}]", text.trim_matches(['[', ']']));
        if placeholder::find(&utf16(&bracketed)).first().is_none_or(|(_, name)| *name != bracketed) {
            return Ok(text.into());
        }
        let value = self.session_for(names, None).ok().map(|names| self.redactor.value_of(&names, text)).transpose()?;
        let unknown = || Error::Argument("That placeholder stands for no value in this session.".into());
        value.flatten().or_else(|| (bracketed != text).then(|| text.into())).ok_or_else(unknown)
    }

    fn list_approvals(&self, command: &str) -> Result<String> {
        let standing = self.store.transact(|store| store.standing())?;
        let mut lines: Vec<_> = standing.iter().map(|(number, what)| format!("#{number} {}", code(what))).collect();
        lines.push(match standing.first() {
            Some((number, _)) => format!("`{command} approvals revoke {number}` takes one back, and `revoke all` all."),
            None => "You have given no standing approval.".into(),
        });
        let rules = self.config().restore_allow.iter();
        lines.extend(rules.map(|rule| {
            let rule = format!("send {} with {} to {}", rule.label, rule.tool, rule.destination);
            format!("By the setting `restoreAllow`: {}", code(&rule))
        }));
        Ok(lines.join("\n"))
    }
}
