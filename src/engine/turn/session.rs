//! Which session a request belongs to, and who wrote its messages.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, PoisonError},
};

use quick_cache::sync::Cache;
use serde_json::Value;

use super::{Purpose, Replying, Turn};
use crate::{
    Result,
    engine::{Change, Engine, Part, Run, SessionNames, ToolUse},
    text::{Key, utf8},
};

/// How the names of the proxy's sessions begin.
pub const SESSION_PREFIX: &str = "proxy:";
const REMEMBERED: usize = 2000;
/// From this length on, a text is still the model's inside an agent's own wording.
const SHORTEST_QUOTED: usize = 40;
const LONGEST_KEPT: usize = 400;
const LONGEST_ID: usize = 80;

/// What a request says of where it comes from.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    /// What tells one account from another. Only a keyed hash of it is kept.
    pub credential: String,
    /// The client's name for the conversation.
    pub conversation: Option<String>,
    /// The one that started it.
    pub parent: Option<String>,
    /// The id of the reply that it continues, of which the provider has the history.
    pub continues: Option<String>,
    /// The client says that another agent's model gave the task.
    pub is_subagent: bool,
    /// Whoever types into this client is the owner.
    pub is_owner: bool,
    /// Set if another host has started the client for one of its runs.
    pub hosted: Option<Hosted>,
}

/// A host's run that a client carries out. The two share a session, and the host has ruled on the prompt.
#[derive(Clone, Debug)]
pub struct Hosted {
    pub run: Run,
    /// What [`Engine::check_prompt`] said of the run.
    pub reveals: bool,
    /// What the host has changed in the request's segments.
    pub changes: Vec<Change>,
    /// Whether a tool is the host's own, whose calls it restores itself.
    pub is_hosts_tool: fn(&str) -> bool,
    /// The ids of the latest calls that were restored here, which the host must not restore again.
    pub restored: Arc<Cache<String, ()>>,
    /// Our command in the host, as its user types it.
    pub command: &'static str,
}

/// The calls that a script makes.
pub struct Script {
    pub calls: Vec<ToolUse>,
    /// It can make no others.
    pub is_whole: bool,
    /// The script's new arguments from those of each call, if any change.
    pub rebuild: Box<dyn Fn(Vec<Option<Value>>) -> Option<Value>>,
}

/// The starts of texts that a model wrote for an agent, which come back as a user's message.
#[derive(Default)]
pub(super) struct Delegated(Mutex<VecDeque<Written>>);

struct Written {
    text: String,
    credential: String,
    session: SessionNames,
    /// It is a summary, with which its conversation goes on.
    is_summary: bool,
}

impl Delegated {
    pub fn note(&self, replying: &Replying, text: &str) {
        let (text, is_summary): (String, _) =
            (text.trim().chars().take(LONGEST_KEPT).collect(), replying.purpose == Purpose::Aside);
        if text.is_empty() || (is_summary && text.len() < LONGEST_KEPT / 2) {
            return;
        }
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.truncate(REMEMBERED);
        all.push_front(Written {
            text,
            credential: replying.credential.clone(),
            session: replying.run.session.clone(),
            is_summary,
        });
    }

    /// The session whose model wrote a message, and whether that is a summary. A client that names its `own`
    /// conversation also names a subagent's parent, so other conversations' tasks are not looked for in it.
    fn author_of(&self, message: &[u16], credential: &str, own: Option<&String>) -> Option<(SessionNames, bool)> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let message = (!all.is_empty()).then(|| utf8(message))?;
        let is_it = |Written { text, .. }: &Written| {
            message.trim().trim_matches('"') == text || (text.len() >= SHORTEST_QUOTED && message.contains(text))
        };
        let is_near = |Written { session, is_summary, .. }: &Written| {
            *is_summary || own.is_none() || [session.key.as_ref(), session.parent_key.as_ref()].contains(&own)
        };
        let found =
            all.iter().find(|written| written.credential == credential && is_near(written) && is_it(written))?;
        Some((found.session.clone(), found.is_summary))
    }
}

fn session_name(key: &Key, credential: &str, id: &str) -> String {
    let id = if id.len() > LONGEST_ID { hex::encode(key.tag(&["conversation", id])) } else { id.into() };
    format!("{SESSION_PREFIX}{credential}:{id}")
}

impl Engine {
    /// Opens the request's session. A message that a model wrote becomes a relayed one.
    pub(super) fn run_of(&self, Turn { caller, purpose, segments, .. }: &mut Turn) -> Result<Run> {
        let key = self.store.transact(|store| store.key())?;
        caller.credential = hex::encode(&key.tag(&["credential", &caller.credential])[..8]);
        if let Some(hosted) = &caller.hosted {
            return Ok(hosted.run.clone());
        }
        let name = |id: &str| session_name(&key, &caller.credential, id);
        let opening = segments.iter().find(|segment| segment.part == Part::Prompt).and_then(|segment| segment.message);
        let start =
            segments.iter().filter(|it| it.message.is_some() && it.message <= opening && it.part != Part::System);
        let by_start = hex::encode(key.tag(&["start", &start.map(|segment| utf8(&segment.text)).collect::<String>()]));

        let own = caller.conversation.as_ref().or(caller.continues.as_ref());
        let key = name(if *purpose == Purpose::Embed { "embeddings" } else { own.unwrap_or(&by_start) });

        let (mut parent_key, mut subagent) =
            (caller.parent.as_deref().map(name), caller.is_subagent || caller.parent.is_some());
        let is_message = |part| matches!(part, Part::Prompt | Part::Relayed);
        let first = segments.iter().find(|segment| is_message(segment.part)).and_then(|segment| segment.message);
        for segment in segments.iter_mut().filter(|segment| is_message(segment.part)) {
            // What the owner typed stays theirs when a model repeats it to a subagent.
            let place =
                format!("typed {key} {:?} {:08x}", segment.message, crc32fast::hash(utf8(&segment.text).as_bytes()));
            if self.turns.seen.contains_key(&place) {
                continue;
            }
            let own = caller.conversation.is_some().then_some(&key);
            let Some((author, is_summary)) = self.turns.delegated.author_of(&segment.text, &caller.credential, own)
            else {
                if segment.part == Part::Prompt {
                    self.turns.seen.insert(place, ());
                }
                continue;
            };
            segment.part = Part::Relayed;
            if segment.message == first {
                parent_key = parent_key.or(author.key);
                subagent |= !is_summary;
            }
        }
        if subagent {
            segments
                .iter_mut()
                .filter(|segment| segment.part == Part::Prompt)
                .for_each(|segment| segment.part = Part::Relayed);
        }
        let session = SessionNames { id: None, key: Some(key), parent_key };
        self.store.transact(|store| store.open_session(&session))?;
        Ok(Run {
            session,
            sender_is_owner: caller.is_owner && !subagent,
            direct: caller.is_owner,
            subagent,
            ..Run::default()
        })
    }

    /// A later request may continue the reply by this id, without its history.
    pub fn note_kept_reply(&self, Replying { run, credential, .. }: &Replying, id: &str) -> Result<()> {
        let key = self.store.transact(|store| store.key())?;
        let names = SessionNames {
            id: Some(session_name(&key, credential, id)),
            key: None,
            parent_key: run.session.key.clone(),
        };
        self.store.transact(|store| store.open_session(&names)).map(drop)
    }
}
