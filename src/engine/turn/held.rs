//! The owner's answer to a question that ended a turn.

use crate::{
    Result,
    engine::{Engine, Run, SessionNames},
    guard::hold::{Reply, reply},
    store::HeldCall,
};

impl Engine {
    /// Takes a message for the answer, if it directly follows the question. A yes lasts until the message after it.
    pub(super) fn take_answer(&self, run: &Run, message: &str) -> Result<()> {
        if !run.sender_is_owner {
            return Ok(());
        }
        let reply = reply(message);
        let (always, is_no) = (reply == Some(Reply::Always), reply == Some(Reply::No));
        let is_yes = always || reply == Some(Reply::Yes);
        self.store.transact(|store| {
            let Some(id) = store.find_session(&run.session)? else { return Ok(()) };
            let task = Some(store.task(id)?);
            store.drop_answers(id, task.filter(|_| !is_no))?;
            match store.held_calls()?.into_iter().find(|held| held.session == id && held.task == task) {
                Some(held) if is_yes => store.approve_held_call(&held.code, always, false),
                Some(held) if is_no => store.drop_held_call(&held.code),
                _ => Ok(()),
            }
        })
    }

    /// `approve` or `deny`, followed by `words`: a code, "always", both or neither. The inner error says why nothing was
    /// answered. With no name, `names` is every session.
    pub fn answer_held(&self, names: &SessionNames, approves: bool, words: &str) -> Result<Result<String, String>> {
        let (always, codes): (Vec<_>, Vec<_>) =
            words.split_whitespace().partition(|word| word.trim_start_matches('-') == "always");
        self.store.transact(|store| {
            let (own, mut open) = (store.find_session(names)?, store.held_calls()?);
            open.retain(|held| {
                codes.first().map_or(names.title().is_none() || own == Some(held.session), |code| {
                    held.code.eq_ignore_ascii_case(code)
                })
            });
            Ok(match &open[..] {
                [] => Err("No such call is waiting for you.".into()),
                [HeldCall { code, question, .. }] if approves => {
                    store.approve_held_call(code, !always.is_empty(), names.title().is_none())?;
                    Ok(format!("{question}\n\nThat is approved. Tell the agent to go on."))
                }
                [HeldCall { code, question, .. }] => {
                    store.drop_held_call(code).map(|()| Ok(format!("{question}\n\nThat is denied.")))?
                }
                several => {
                    let listed: Vec<_> =
                        several.iter().map(|held| format!("{}: {}", held.code, held.question)).collect();
                    Err(format!("{}\n\nSeveral calls are waiting. Add the code of one.", listed.join("\n\n")))
                }
            })
        })
    }
}
