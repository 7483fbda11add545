//! Takes a person's values out of the trails, where no rule knew them when the records were written.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::{
    Audit, Trail,
    link::{self, Link},
    seal::read_if_there,
};
use crate::{Result, fs::private_file};

/// The fields that may hold text which is not ours.
const OPEN_FIELDS: [&str; 4] = ["session", "destination", "params", "reason"];

type Scrub<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Audit {
    /// Rewrites each record that `scrub` changes, and chains the rest to it anew. A line that did not verify is not
    /// signed, and no gap is closed, so the trails have the faults that they had. Returns how many records changed.
    pub fn erase(&self, scrub: Scrub) -> Result<usize> {
        let Some(key) = self.key()? else { return Ok(0) };
        let _lock = private_file::lock(&self.own_file("lock"))?;
        let (mut seal, mut count) = (self.seal(&key)?, 0);
        for trail in Trail::ALL {
            let (own_key, mut renamed) = (key.derive(trail.as_str()), HashMap::<String, String>::new());
            for path in trail.parts(&self.state)?.into_iter().chain([trail.file(&self.state)]) {
                let (before, mut after) = (read_if_there(&path)?.unwrap_or_default(), Vec::new());
                for line in before.split_inclusive(|byte| *byte == b'\n') {
                    let fields = serde_json::from_slice::<Map<String, Value>>(line).ok();
                    let Some(((old, previous), mut fields)) = Link::of(&own_key, line).zip(fields) else {
                        let rest = scrub(&String::from_utf8_lossy(line));
                        count += usize::from(rest.is_some());
                        after.extend(rest.as_ref().map_or(line, |rest| rest.as_bytes()));
                        continue;
                    };
                    let changed = scrub_record(&mut fields, scrub);
                    count += usize::from(changed);
                    if !changed && !renamed.contains_key(&previous.hash) {
                        after.extend(line);
                        continue;
                    }
                    fields.shift_remove("hash");
                    fields["prev"] = renamed.get(&previous.hash).unwrap_or(&previous.hash).as_str().into();
                    let (line, hash) = link::sign(&own_key, &fields.into());
                    after.extend(line);
                    renamed.insert(old.hash, hash);
                }
                if after == before {
                    continue;
                }
                private_file::replace(&path, &after)?;
                let Some(seal) = &mut seal else { continue };
                let end = &mut seal.ends[trail as usize];
                end.last.hash = renamed.get(&end.last.hash).unwrap_or(&end.last.hash).clone();
                if path == trail.file(&self.state) && end.bytes == before.len() as u64 {
                    end.bytes = after.len() as u64;
                }
                self.keep_seal(&key, seal)?;
            }
        }
        Ok(count)
    }
}

/// Returns whether that changed the record.
pub fn scrub_record(fields: &mut Map<String, Value>, scrub: Scrub) -> bool {
    let open = fields.iter_mut().filter(|(name, _)| OPEN_FIELDS.contains(&name.as_str()));
    open.fold(false, |changed, (_, value)| crate::text::rewrite_strings(value, scrub) | changed)
}
