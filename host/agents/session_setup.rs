//! How the user set a session up, beyond what its events say.
//!
//! Finding out takes the agent's command line, settings or transcript, so it is done at each prompt and
//! kept in the session for the calls that follow.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionSetup {
    /// The allow rules on the agent's command line, in the agent's own spelling.
    pub allowed: Vec<String>,
    /// Whether a program that embeds the agent decides its permissions, which an allow would skip.
    pub is_embedded: bool,
    /// Whether an agent that has a sandbox is known to run without it.
    pub is_unsandboxed: bool,
}
