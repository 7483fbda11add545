//! Files that leave this machine: by a call, or attached to a reply.

use std::path::{Path, PathBuf};

use quick_cache::sync::Cache;

use super::{Call, Chat, Engine, Outbound, Run, SessionNames};
use crate::{
    Result,
    audit::{Event, RedactionEntry, Subject},
    config::Images,
    document::{self, Kind, Ocr},
    fs::resolve,
    redact::Sent,
    text::{abridge, utf16},
    tool::{Action, Place},
};

/// Of one call, which a host gives only so much time. The owner is asked about the rest.
const MOST_FILES: usize = 2000;
const MOST_BYTES: usize = 128 << 20;
const MOST_PICTURES: usize = 8;
const REMEMBERED: usize = 1000;

/// The hashes of the files that a call was allowed to send, so that the gate before a channel lets them pass.
pub struct Cleared(Cache<[u8; 32], ()>);

impl Cleared {
    pub fn new() -> Self {
        Self(Cache::new(REMEMBERED))
    }

    pub fn add(&self, hashes: &[[u8; 32]]) {
        for hash in hashes {
            self.0.insert(*hash, ());
        }
    }
}

/// The files of one call.
#[derive(Default)]
pub struct Parcel {
    pub read: Vec<Sent>,
    pub hashes: Vec<[u8; 32]>,
    /// Each that was not read whole, with the cause.
    pub unread: Vec<String>,
}

impl Engine {
    /// Where a call's files go, unless nobody need be asked about that.
    pub(super) fn place_of_upload(&self, run: &Run, real: &Call, action: &Action) -> Result<Option<Place>> {
        let upload = &action.upload;
        if !self.host.profile().redacts || (!upload.has_unnamed && upload.files().next().is_none()) {
            return Ok(None);
        }
        let chat = || run.chat.address(self.tools()).unwrap_or_default();
        let place =
            upload.place.clone().unwrap_or_else(|| Place { name: chat(), way: real.tool.clone(), ..Place::default() });
        let is_here = place.loopback.is_some_and(|port| !self.host.relay_ports().contains(&port));
        let is_owners = match &upload.place {
            Some(place) => self.store.transact(|store| store.is_owner_chat(&place.name))?,
            None => self.is_owners_chat(run)?,
        };
        Ok((!is_here && !is_owners).then_some(place))
    }

    pub(super) fn read_parcel(&self, files: impl Iterator<Item = PathBuf>) -> Parcel {
        let (mut parcel, mut size, mut pictures) = (Parcel::default(), 0, 0);
        for (number, file) in files.enumerate() {
            if number >= MOST_FILES || size > MOST_BYTES || pictures > MOST_PICTURES {
                parcel.unread.push("the rest, which is more than is read for one call".into());
                break;
            }
            let read = document::load(&file).and_then(|bytes| {
                parcel.hashes.push(blake3::hash(&bytes).into());
                size += bytes.len();
                match Kind::of(&bytes) {
                    Kind::Recording => Ok(document::Content::default()),
                    Kind::Picture
                        if self.config().media.images == Images::Allow
                            || document::Picture::is_too_small_for_text(&bytes) =>
                    {
                        Ok(document::Content::default())
                    }
                    kind => {
                        pictures += usize::from(kind == Kind::Picture);
                        document::read(&bytes, Ocr::new(self.config()))
                    }
                }
            });
            let name = abridge(&file.file_name().unwrap_or_default().to_string_lossy(), 60);
            match read {
                Ok(content) => {
                    parcel.unread.extend(content.gaps.first().map(|gap| format!("{name}, where {gap}")));
                    parcel.read.push((file, utf16(&content.text)));
                }
                Err(cause) => parcel.unread.push(format!("{name}: {cause}")),
            }
        }
        parcel
    }

    /// Records that a file was not read, and what was done about that.
    pub(super) fn note_unread_file(&self, names: &SessionNames, of: Event, decision: &str) -> Result<()> {
        self.record(names, &RedactionEntry::new(Event::Unread, decision, Subject::Unread { of, by: "file reader" }))
    }

    /// The indices of the files that a message must go without. Nobody can be asked any more.
    pub(super) fn withheld_files(&self, Outbound { session, chat, files, cwd, .. }: &Outbound) -> Result<Vec<u32>> {
        let mut withheld = Vec::new();
        for (index, name) in (0..).zip(files.iter().flatten()) {
            let file = resolve(name.trim_start_matches("file://"), Path::new(cwd.as_deref().unwrap_or(".")));
            if file.is_file() && !self.may_attach(session, chat, file)? {
                withheld.push(index);
            }
        }
        Ok(withheld)
    }

    fn may_attach(&self, session: &SessionNames, chat: &Chat, file: PathBuf) -> Result<bool> {
        let address = chat.address(self.tools()).unwrap_or_default();
        let is_cleared =
            || document::load(&file).is_ok_and(|bytes| self.uploads.0.contains_key(blake3::hash(&bytes).as_bytes()));
        if self.store.transact(|store| store.is_owner_chat(&address))? || is_cleared() {
            return Ok(true);
        }
        let Parcel { read, unread, .. } = self.read_parcel([file].into_iter());
        if !unread.is_empty() {
            return self.note_unread_file(session, Event::Outbound, "withheld").map(|()| false);
        }
        let texts: Vec<_> = read.iter().map(|(_, text)| &text[..]).collect();
        let hidden = self.redactor.redact_outbound(session, self.tools(), chat, &texts)?.hidden;
        let address = self.redactor.audit_name(&address)?;
        for tally in [&hidden.count.first, &hidden.count.repeated] {
            let subject = Subject::Channel { channel: chat.channel.as_deref(), destination: Some(&address) };
            self.record_values(session, Event::Outbound, "block", subject, tally)?;
        }
        Ok(hidden.texts.iter().all(Option::is_none))
    }
}
