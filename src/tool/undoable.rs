//! The risk that is left once undo has saved what a call may change.

use std::path::Path;

use super::{Action, Risk};

impl Action {
    /// Its risk once undo has saved what it may change. `is_agents_own` says whether the agent made a path.
    pub fn risk_with_undo(&self, _cwd: &Path, _is_agents_own: &dyn Fn(&Path) -> bool) -> Risk {
        self.risk.clone()
    }
}
