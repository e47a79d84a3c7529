//! What the commands add to the overriding flags: a warning that a hook gives in its own way.

pub use crate::overrides::{Overrides, current_folder};

use crate::Options;
use anyhow::Result;

impl Overrides {
    /// As [`options`](Self::options), and warns if the constitution on disk is not the one in force.
    pub fn options_noting_drift(&self) -> Result<Options> {
        let options = self.options()?;
        if options.constitution.is_none()
            && let Some(drift) = crate::pins::drift(&options.store(), &options.workspace)?
        {
            super::output::warning(&crate::wire::printable(&drift));
        }
        Ok(options)
    }
}
