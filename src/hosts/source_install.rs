//! A source checkout of `OpenClaw` that `install.sh` has built the guardian into. No request passes us there, and it
//! is from before approvals.

use super::openclaw;
use crate::engine::{Asking, Host, Profile};

const PROFILE: Profile = Profile { redacts: false, asking: Asking::InChat, ..openclaw::PROFILE };

/// One checkout.
pub struct SourceInstall;

impl Host for SourceInstall {
    fn profile(&self) -> &Profile {
        &PROFILE
    }
}
