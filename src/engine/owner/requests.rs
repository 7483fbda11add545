//! The owner's answers to the agent's requests to see a value.

use crate::{
    Result,
    engine::{Engine, SessionNames},
    text::abridge,
};

impl Engine {
    pub(super) fn list_requests(&self, names: &SessionNames) -> Result<String> {
        let mut lines = Vec::new();
        for request in self.open_requests(names)? {
            let reason = abridge(&self.reason_of(names, &request)?, 200);
            lines.push(format!("{}: the agent wants to see {}. Its reason: {reason}", request.id, request.placeholder));
        }
        let advice =
            "Send `/fogclaw approve ID` or `/fogclaw deny ID`. An approved value goes to the model's provider.";
        lines.push(if lines.is_empty() { "No request is open." } else { advice }.into());
        Ok(lines.join("\n"))
    }

    pub(super) fn answer_requests(&self, names: &SessionNames, ids: &str, approved: bool) -> Result<String> {
        let line = |id: &str| {
            let result = match self.answer_access(names, id, approved)? {
                Some(name) if approved => format!("is approved. The model sees {name} for the rest of this session."),
                Some(_) => "is denied.".into(),
                None => "is no open request of this session.".into(),
            };
            Ok(format!("{} {result}", id.to_uppercase()))
        };
        Ok(ids.split([' ', ',']).filter(|id| !id.is_empty()).map(line).collect::<Result<Vec<_>>>()?.join("\n"))
    }
}
