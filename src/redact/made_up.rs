//! Values that a cloud model wrote first, such as test data. It has them already, so they are not hidden from it.

use foldhash::HashSet;

use super::{Redactor, session::Session};
use crate::{
    Result,
    detect::{self, Entity},
    store::{Digest, SessionNames},
    text::Key,
};

/// Stands for whichever provider gets a text later.
pub const ANY_PROVIDER: &str = "";

/// The values that one provider's models have made up in a session.
#[derive(Default)]
pub struct MadeUp {
    key: Option<Key>,
    provider: String,
    digests: HashSet<Digest>,
}

fn digest(key: &Key, provider: &str, value: &[u16]) -> Digest {
    key.tag(&["made up", provider, &String::from_utf16_lossy(value)])
}

impl Redactor {
    /// Notes the values in what a cloud model wrote, less those that the session has hidden from it.
    pub fn note_made_up(&self, names: &SessionNames, provider: &str, texts: &[&[u16]]) -> Result<()> {
        let found = texts.iter().map(|text| self.policy.hidden(text)).collect::<Result<Vec<_>>>()?;
        if found.iter().all(Vec::is_empty) {
            return Ok(());
        }
        self.in_session(names, |session| {
            let Some(id) = session.id else { return Ok(()) };
            let (key, mut digests) = (session.store.key()?, Vec::new());
            for (text, entities) in texts.iter().zip(found) {
                let mut known = [session.own_repeats(text, true)?, session.forgotten_in(text, true)?].concat();
                known.extend(detect::placeholder::entities(text));
                let known = detect::merge(known);
                for entity in entities {
                    let next = known.get(known.partition_point(|known| known.end <= entity.start));
                    let value = &text[entity.range()];
                    if next.is_none_or(|known| known.start >= entity.end) && !session.vault.knows(value, false) {
                        digests.extend([provider, ANY_PROVIDER].map(|provider| digest(&key, provider, value)));
                    }
                }
            }
            session.store.add_made_up(id, &digests)
        })
    }
}

impl Session<'_> {
    /// The texts that follow go to this provider.
    pub(super) fn spare_made_up(&mut self, provider: &str) -> Result<()> {
        let digests = self.id.map(|id| self.store.made_up(id)).transpose()?.unwrap_or_default();
        let key = (!digests.is_empty()).then(|| self.store.key()).transpose()?;
        self.made_up = MadeUp { key, provider: provider.into(), digests: digests.into_iter().collect() };
        Ok(())
    }

    /// What the user has listed as private stays so, whoever guesses it.
    fn is_made_up(&self, value: &[u16]) -> bool {
        let MadeUp { key, provider, digests } = &self.made_up;
        key.as_ref().is_some_and(|key| digests.contains(&digest(key, provider, value)))
            && self.policy.terms_in(value).is_empty()
    }

    /// A secret keeps its placeholder until the request is sent, because a host would mask it in what it stores.
    pub(super) fn drop_made_up(&self, text: &[u16], entities: &mut Vec<Entity>) {
        entities.retain(|entity| entity.label.is_secret() || !self.is_made_up(&text[entity.range()]));
    }

    /// The placeholders of those secrets.
    pub(super) fn made_up_secrets(&self) -> impl Iterator<Item = String> {
        let secrets = self.vault.entries.iter().filter(|entry| self.made_up.key.is_some() && entry.label.is_secret());
        let made_up = secrets.filter(|entry| entry.value.as_deref().is_some_and(|value| self.is_made_up(value)));
        made_up.map(|entry| entry.placeholder.to_string())
    }
}
