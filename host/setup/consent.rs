//! Records in the config whether Shadow may spend the user's key or quota on the judge's opinions.

use super::config_edit::with_setting;
use super::edit::Edit;
use super::json::newline;
use crate::UserConfig;
use crate::agents::settings_file::read;
use crate::wire::{Config, Mode};
use anyhow::{Context, Result};

const COMMENT: &str =
    "# Whether Shadow asks the judge for its opinion, which spends your key or quota.";

/// Whether the user has yet to say if Shadow may ask a model.
pub fn is_open(UserConfig { consent, file, .. }: &UserConfig) -> bool {
    let is_shadow = !matches!(consent, Config::Invalid(_)) && consent.mode() == Mode::Shadow;
    is_shadow && file.opinions.is_none() && !file.no_judge
}

/// The edit that adds the answer to a config that has none, and keeps all else in it.
pub fn record(config: &UserConfig, opinions: bool) -> Result<Edit> {
    let before = read(&config.path)?;
    let text = before.as_deref().unwrap_or_default();
    let after = with_setting(text, "opinions", Some(opinions.into())).with_context(|| {
        format!(
            "cannot add to {}; put `opinions: {opinions}` there",
            config.path.display()
        )
    })?;
    let after = match after.strip_prefix(text) {
        Some(last_line) => {
            let explained = format!("{COMMENT}{}opinions", newline(text));
            [text, &last_line.replace("opinions", &explained)].concat()
        }
        None => after,
    };
    Ok(Edit {
        is_shared: false,
        path: config.path.clone(),
        before,
        after: Some(after),
        gist: Vec::new(),
        receipt: None,
    })
}
