//! What the owner has hidden or allowed by a command, in every session.

use std::collections::HashSet;

use super::{
    Redactor,
    mentions::{HIDDEN, HIDDEN_NAME, Mentions, between_humps, plain},
    policy::find_terms,
};
use crate::{
    Result,
    detect::{self, Entity, terms::Terms},
    label::Label,
    store::OwnerTerm,
    text::utf16,
};

#[derive(Default)]
pub struct OwnerTerms {
    /// That of the store, when they were read.
    pub revision: i64,
    /// What is hidden as a whole word, and what also inside one.
    hidden: Option<(Terms, Terms)>,
    allowed: HashSet<String>,
    /// The spellings of allowed names, which pass where nothing but `hide` had hidden them.
    no_longer_hidden: HashSet<String>,
}

impl OwnerTerms {
    /// Of two `terms` that disagree, the later counts.
    fn new(revision: i64, terms: &[OwnerTerm]) -> Self {
        let (mut own, mut still_hidden) = (Self { revision, ..Self::default() }, HashSet::new());
        for OwnerTerm { text, hides } in terms {
            let mentions = Mentions::of(text);
            let forms = mentions.whole.iter().chain(&mentions.parts).map(|form| plain(form));
            if *hides {
                let (whole, inner) = own.hidden.get_or_insert_default();
                mentions.add_to(whole);
                mentions.add_inner_to(inner);
                for form in forms {
                    own.allowed.remove(&form);
                    still_hidden.insert(form);
                }
            } else {
                let units = utf16(text);
                let inside =
                    detect::scan(&units).into_iter().map(|found| String::from_utf16_lossy(&units[found.range()]));
                own.allowed.extend(inside.chain([text.clone()]).map(|value| plain(&value)));
                own.no_longer_hidden.extend(forms);
            }
        }
        own.no_longer_hidden.retain(|form| !still_hidden.contains(form));
        own
    }

    /// Where a text has what the owner has hidden, in no order.
    pub fn find(&self, text: &[u16]) -> Vec<Entity> {
        let Some((whole, inner)) = &self.hidden else { return Vec::new() };
        let mut found = inner.find(text);
        found.retain(|part| between_humps(text, &part.range()));
        [found, find_terms(whole, text)].concat()
    }

    pub fn allows(&self, label: &Label, value: &[u16]) -> bool {
        if self.allowed.is_empty() && self.no_longer_hidden.is_empty() {
            return false;
        }
        let value = plain(&String::from_utf16_lossy(value));
        self.allowed.contains(&value) || (is_owners(label) && self.no_longer_hidden.contains(&value))
    }
}

/// Whether a value has its label from the owner's `hide`.
pub fn is_owners(label: &Label) -> bool {
    [HIDDEN, HIDDEN_NAME].contains(label)
}

impl Redactor {
    /// Takes in what any process has changed about them.
    pub fn read_owner_terms(&self) -> Result<()> {
        if !self.store.exists() {
            return Ok(());
        }
        self.store.transact(|store| {
            let revision = store.terms_revision()?;
            if revision != self.policy.owner_terms().revision {
                self.policy.set_owner_terms(OwnerTerms::new(revision, &store.owner_terms()?));
            }
            Ok(())
        })
    }

    /// Keeps a term in the place of any earlier one with its text, and returns the words that it covers besides.
    pub fn add_owner_term(&self, term: OwnerTerm) -> Result<Vec<String>> {
        let mut parts: Vec<_> = Mentions::of(&term.text).parts.into_iter().collect();
        parts.retain(|part| plain(part) != plain(&term.text));
        self.store.transact(|store| {
            let mut terms = store.owner_terms()?;
            terms.retain(|earlier| plain(&earlier.text) != plain(&term.text));
            terms.push(term);
            store.set_owner_terms(&terms)
        })?;
        self.read_owner_terms().map(|()| parts)
    }
}
