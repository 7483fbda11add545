//! What the owner is asked before values go somewhere, and what their answer allows.

use std::fmt::Write;

use crate::{
    Result,
    redact::{Redactor, Tally, session::Session, steps::Placeholders},
    store::{Digest, SessionNames, StepKind, TaskAnswer},
    text::abridge,
    tool::Call,
};

/// Of a call, in a question that has the room.
const LONGEST_CALL: usize = 110;

/// How long a yes holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lasting {
    Task,
    Always,
}

/// What the owner must agree to. Its texts have placeholders.
#[derive(Clone, Debug, Default)]
pub struct Approval {
    /// Such as "send", which is followed by the values.
    pub(super) verb: &'static str,
    /// Those of the call that it is about, and for a job also words on the files that it names.
    pub(super) values: Vec<String>,
    /// Ends the sentence.
    pub(super) destination: String,
    pub(super) call: String,
    /// The other values that a yes covers, and where they are from.
    pub(super) batch: (Vec<String>, String),
    pub(super) is_private: bool,
    pub(super) grant: Grant,
}

/// What a yes is kept as.
#[derive(Clone, Debug, Default)]
pub(super) struct Grant {
    pub placeholders: Placeholders,
    /// The tool and the very destination to which they may go for the rest of the session.
    pub exact: Option<(String, String)>,
    /// The task in which it was asked, and the digest of the call's kind.
    pub task: i64,
    pub kind: Digest,
    /// What calls of that kind may have in the task, and how many values each.
    pub covered: Vec<String>,
    pub most: u32,
    /// For a standing approval, which a job always gets.
    pub permits: Vec<Digest>,
    pub description: String,
    pub is_for_job: bool,
}

impl Approval {
    /// The labels of the values that it is about.
    pub fn tally(&self) -> Tally {
        self.grant.placeholders.values().collect()
    }

    /// The same for any call that takes these values to that kind of place.
    pub fn identity(&self) -> String {
        hex::encode(self.grant.permits.concat())
    }

    /// Whether "always" would allow more than a plain yes.
    pub fn can_stand(&self) -> bool {
        !self.grant.is_for_job && !self.is_private
    }

    /// For a call that may carry more than its values, so that a yes ends with the task.
    #[must_use]
    pub fn leaving_a_private_session(self) -> Self {
        Self { is_private: true, grant: Grant { exact: None, ..self.grant }, ..self }
    }

    /// In about `room` characters, with as many values as fit. `show` gives a text as its reader may see it.
    pub fn question(&self, room: usize, show: impl Fn(&str) -> Result<String>) -> Result<String> {
        let destination = abridge(&show(&self.destination)?, room / 4);
        let values = list(&self.values, room / 4, &show)?;
        let opening = if self.is_private { "This session is private, and the" } else { "The" };
        let mut text = format!("{opening} agent wants to {} {values} {destination}.", self.verb);
        let (others, source) = &self.batch;
        let call =
            format!("\nCall: {}", shortened(&show(&self.call)?, if others.is_empty() { room } else { LONGEST_CALL }));
        if !others.is_empty() {
            let (count, source) = (others.len(), abridge(&show(source)?, 60));
            write!(text, "\nA yes also covers such calls in this task for {count} more from {source}: ")
                .expect("a string takes any text");
            let left = room.saturating_sub(text.chars().count() + call.chars().count());
            text += &list(others, left.saturating_sub(45), &show)?;
        }
        Ok(text + &call)
    }
}

/// A call in one line, with its command if it has one.
pub(super) fn describe(call: &Call) -> String {
    call.command().map_or_else(|| format!("{} {}", call.tool, call.params), String::from)
}

fn shortened(text: &str, longest: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() > longest { line.chars().take(longest).chain(" (cut)".chars()).collect() } else { line }
}

fn list(items: &[String], room: usize, show: impl Fn(&str) -> Result<String>) -> Result<String> {
    let (mut shown, mut used) = (Vec::new(), 0);
    for item in items {
        let item = shortened(&show(item)?, 90);
        used += item.chars().count() + 2;
        if used > room && !shown.is_empty() {
            return Ok(format!("{} and {} more (see /fogclaw last)", shown.join(", "), items.len() - shown.len()));
        }
        shown.push(item);
    }
    Ok(shown.join(", "))
}

impl Redactor {
    /// Notes that the owner is being asked, so that they can list every value.
    pub fn note_asked(&self, names: &SessionNames, approval: &Approval) -> Result<()> {
        let placeholders = approval.grant.placeholders.keys().map(|name| &**name);
        let all: Vec<_> = placeholders.chain(approval.batch.0.iter().map(String::as_str)).collect();
        self.store.transact(|store| {
            let add = |id| store.add_step(id, StepKind::Asked, &approval.destination, &all);
            store.find_session(names)?.map_or(Ok(()), add)
        })
    }

    /// Keeps the owner's yes.
    pub fn approve(&self, names: &SessionNames, approval: &Approval, lasting: Lasting) -> Result<()> {
        let grant = &approval.grant;
        let description = self.audit_name(&grant.description)?;
        self.in_session(names, |session| {
            if grant.is_for_job || (lasting == Lasting::Always && approval.can_stand()) {
                session.store.add_standing(&description, &grant.permits, grant.most)?;
            }
            let Some(id) = session.id else { return Ok(()) };
            if let Some((tool, destination)) = &grant.exact {
                session.approve(&grant.placeholders, tool, destination)?;
            }
            let answer = TaskAnswer::Yes { placeholders: grant.covered.clone(), most: grant.most };
            session.store.add_task_answer(id, grant.task, grant.kind, &answer)
        })
    }

    /// Keeps their no, so that the rest of a batch does not ask again.
    pub fn deny(&self, names: &SessionNames, Approval { grant, .. }: &Approval) -> Result<()> {
        self.store.transact(|store| {
            store
                .find_session(names)?
                .map_or(Ok(()), |id| store.add_task_answer(id, grant.task, grant.kind, &TaskAnswer::No))
        })
    }
}

impl Session<'_> {
    /// A message holds what a value means, so that is what the outbound gate is to let through.
    pub(super) fn approve(&self, placeholders: &Placeholders, tool: &str, to: &str) -> Result<()> {
        let Some(id) = self.id else { return Ok(()) };
        placeholders.keys().try_for_each(|name| self.store.add_approval(id, name, self.vault.meaning(name), tool, to))
    }
}
