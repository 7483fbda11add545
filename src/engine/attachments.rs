//! The pictures and documents in a request: a cloud model gets a painted copy of a picture, and a document's text.

use std::sync::Arc;

use base64::{
    Engine as _,
    alphabet::STANDARD,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use quick_cache::{Weighter, sync::Cache};

use super::{Attachment, Engine, Part, Replacement, Segment, SessionNames};
use crate::{
    Error, Result,
    audit::{Event, RedactionEntry, Subject},
    config::{Images, Sensitivity},
    document::{self, Kind, Ocr, Picture, Seen, Unreadable},
    route::Match,
    store::HeldCall,
    text::{Utf16, utf16},
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
const REMEMBERED: usize = 1000;
const KEPT_BYTES: u64 = 192 << 20;
const PICTURE_RULE: &str = "media_image";

type Id = [u8; 32];

/// What is to become of an attachment.
#[derive(Clone)]
enum Plan {
    Pass,
    Document(Arc<str>),
    /// It loses its metadata, and the values in what was seen of it.
    Picture(Arc<Seen>),
    /// A picture that only the local model may have.
    Local,
    /// With the words that the model gets.
    Withhold(String),
}

/// The attachments of one request, as they were read.
#[derive(Default)]
pub struct Read(Vec<(Attachment, Id, Plan)>);

impl Read {
    /// What they say, to be routed and redacted with the rest of the request.
    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        self.0.iter().map(|(Attachment { name, .. }, _, plan)| {
            let name = name.iter().flat_map(|name| [" ", name]).collect::<String>();
            let text = match plan {
                Plan::Document(text) => format!("The text of the attached document{name}:\n\n{text}"),
                Plan::Picture(seen) => seen.text(),
                Plan::Pass | Plan::Local | Plan::Withhold(_) => String::new(),
            };
            Segment::new(&text, Part::RawResult)
        })
    }

    /// The level that they ask for, whatever they say.
    pub fn level(&self) -> Option<Match> {
        let found = || Match { rule: PICTURE_RULE.into(), sensitivity: Sensitivity::Sensitive };
        self.0.iter().any(|(.., plan)| matches!(plan, Plan::Local)).then(found)
    }
}

#[derive(Clone)]
struct BySize;

impl Weighter<Id, Plan> for BySize {
    fn weight(&self, _: &Id, plan: &Plan) -> u64 {
        20_000 + if let Plan::Document(text) = plan { text.len() as u64 } else { 0 }
    }
}

impl Weighter<Id, (String, &'static str)> for BySize {
    fn weight(&self, _: &Id, (data, _): &(String, &'static str)) -> u64 {
        1 + data.len() as u64
    }
}

/// A history brings the same attachments on every turn.
pub struct Attachments {
    plans: Cache<Id, Plan, BySize>,
    /// By a picture and what is painted on it: the copy, with its media type.
    painted: Cache<Id, (String, &'static str), BySize>,
    /// For each picture that was withheld: its code, and whether the owner has approved it.
    codes: Cache<Id, (String, bool)>,
}

impl Attachments {
    pub fn new() -> Self {
        // A cache has a shard for every 32 items that it expects, and none takes more than its share.
        let (plans, painted) =
            (Cache::with_weighter(32, KEPT_BYTES, BySize), Cache::with_weighter(32, KEPT_BYTES, BySize));
        Self { plans, painted, codes: Cache::new(REMEMBERED) }
    }

    /// Takes the owner's answer, if `words` are the code of a picture.
    pub fn answer(&self, words: &str, approves: bool) -> Option<String> {
        let (id, (code, _)) = self.codes.iter().find(|(_, (code, _))| code.eq_ignore_ascii_case(words))?;
        self.codes.insert(id, (code, approves));
        let answer = if approves {
            "That picture is approved. With your next message the model gets it unpainted, without its metadata."
        } else {
            "That picture stays withheld."
        };
        Some(answer.into())
    }
}

fn withheld(what: &str, why: &dyn std::fmt::Display) -> String {
    format!("[FogClaw withheld this {what}, because {why}. Tell the user.]")
}

fn bytes_of(data: &str) -> Result<Vec<u8>, Unreadable> {
    // Gemini also takes the alphabet for URLs.
    let usual = |byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    };
    let letters: Vec<_> = data.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(usual).collect();
    BASE64.decode(letters).or(Err(Unreadable::Damaged("attachment")))
}

impl Engine {
    /// Reads them, unless the request will stay local whatever they hold.
    pub(super) fn read_attachments(&self, names: &SessionNames, model: &str, all: Vec<Attachment>) -> Result<Read> {
        let router = &self.config().router;
        let is_private =
            || Ok::<_, Error>(router.enabled && self.router.level(names)?.sensitivity > Sensitivity::Public);
        if all.is_empty() || (router.is_named(model) && !router.enabled) || is_private()? {
            return Ok(Read::default());
        }
        let read = |attachment: Attachment| {
            let id = blake3::hash(attachment.data.as_bytes()).into();
            self.plan_for(names, id, &attachment.data).map(|plan| (attachment, id, plan))
        };
        all.into_iter().map(read).collect::<Result<_>>().map(Read)
    }

    fn plan_for(&self, names: &SessionNames, id: Id, data: &str) -> Result<Plan> {
        if self.attachments.codes.get(&id).is_some_and(|(_, is_approved)| is_approved) {
            return Ok(Plan::Picture(Arc::default()));
        }
        if let Some(plan) = self.attachments.plans.get(&id) {
            return Ok(plan);
        }
        let bytes = bytes_of(data);
        let (kind, ocr) = (bytes.as_deref().map_or(Kind::Unknown, Kind::of), Ocr::new(self.config()));
        let planned = bytes.and_then(|bytes| match kind {
            Kind::Recording => Ok((Plan::Pass, true)),
            Kind::Picture => self.plan_for_picture(id, &bytes).map(|plan| (plan, true)),
            _ => document::read(&bytes, ocr).map(|read| (Plan::Document(read.text.into()), read.gaps.is_empty())),
        });
        let (plan, is_whole) = match planned {
            Ok(planned) => planned,
            Err(cause @ Unreadable::NoOcr(_)) if kind == Kind::Picture => (self.until_approved(id, &cause), false),
            Err(cause) => (Plan::Withhold(withheld("attachment", &cause)), false),
        };
        // The OCR model may be on its way.
        if is_whole || ocr.is_ready() {
            self.attachments.plans.insert(id, plan.clone());
        }
        if !is_whole {
            self.note_unread_file(names, Event::ModelRequest, "withheld")?;
        }
        Ok(plan)
    }

    fn plan_for_picture(&self, id: Id, bytes: &[u8]) -> Result<Plan, Unreadable> {
        let config = self.config();
        Ok(match config.media.images {
            Images::Allow => Plan::Pass,
            Images::Block => Plan::Withhold(withheld("picture", &"`media.images` is \"block\"")),
            Images::Local if config.router.enabled => Plan::Local,
            Images::Local => Plan::Withhold(withheld("picture", &"`media.images` is \"local\", and the router is off")),
            Images::Ask => self.until_approved(id, &"`media.images` is \"ask\""),
            Images::Redact if Picture::is_too_small_for_text(bytes) => Plan::Picture(Arc::default()),
            Images::Redact => Plan::Picture(Ocr::new(config).read(&Picture::decode(bytes)?)?.into()),
        })
    }

    fn until_approved(&self, id: Id, why: &dyn std::fmt::Display) -> Plan {
        let code = self.attachments.codes.get(&id).map_or_else(HeldCall::new_code, |(code, _)| code);
        self.attachments.codes.insert(id, (code.clone(), false));
        Plan::Withhold(withheld(
            "picture",
            &format!("{why}. The owner can let you see it by sending `/fogclaw approve {code}`"),
        ))
    }

    /// What a cloud model of this provider gets for them. `hidden` are their [`Read::segments`], redacted.
    pub(super) fn replace_attachments(
        &self,
        names: &SessionNames,
        provider: &str,
        read: Read,
        hidden: Vec<Segment>,
    ) -> Result<Vec<Replacement>> {
        let mut replacements = Vec::new();
        for (index, ((attachment, id, plan), segment)) in (0..).zip(read.0.into_iter().zip(hidden)) {
            let say = |words: &str| Replacement::Text { index, text: Utf16::from(words) };
            replacements.push(match plan {
                Plan::Pass => continue,
                Plan::Document(_) => Replacement::Text { index, text: segment.text },
                Plan::Local => say(&withheld("picture", &"`media.images` is \"local\"")),
                Plan::Withhold(words) => say(&words),
                Plan::Picture(seen) => {
                    let marks = self.redactor.marks_for(names, provider, &utf16(&seen.text()))?;
                    let paint = || {
                        let mut picture = Picture::decode(&bytes_of(&attachment.data)?)?;
                        for (range, placeholder) in &marks {
                            picture.paint(&seen, range.clone(), placeholder);
                        }
                        picture.encode().map(|file| (BASE64.encode(file.bytes), file.media_type))
                    };
                    let key = blake3::keyed_hash(&id, format!("{marks:?}").as_bytes()).into();
                    match self.attachments.painted.get_or_insert_with::<Id, Unreadable>(&key, paint) {
                        Ok((data, media_type)) => Replacement::Picture { index, data, media_type: media_type.into() },
                        Err(cause) => say(&withheld("picture", &cause)),
                    }
                }
            });
        }
        Ok(replacements)
    }

    /// Fails if a recording of this session must not go to a service that is not local.
    pub fn check_recording(&self, names: &SessionNames, service: &str) -> Result<()> {
        self.catch_up()?;
        if !self.config().router.enabled || self.router.level_aside(names, None)?.sensitivity == Sensitivity::Public {
            return Ok(());
        }
        self.record(names, &RedactionEntry::new(Event::ModelRequest, "block", Subject::Model { model: service }))?;
        Err(Error::Refused(format!(
            "FogClaw keeps this session local, so its audio or video was not sent to {service}."
        )))
    }
}
