//! Records in the config whether Shadow may spend the user's key or quota on the judge's opinions.

use super::edit::Edit;
use super::json::{JsonDocument, newline};
use crate::UserConfig;
use crate::agents::settings::SettingsSyntax;
use crate::agents::settings_file::read;
use crate::wire::{Config, ConfigFile, Mode, decode};
use anyhow::{Context, Result};

/// Whether Shadow would ask a model although the user has never said that it may.
pub fn is_open(config: &UserConfig) -> Result<bool> {
    if matches!(config.consent, Config::Invalid(_)) || config.consent.mode() == Mode::Enforce {
        return Ok(false);
    }
    let text = read(&config.path)?.unwrap_or_default();
    let settings: serde_yaml::Value =
        serde_yaml::from_str(decode(text.as_bytes()).unwrap_or_default())?;
    Ok(settings.get("opinions").is_none())
}

/// The edit that adds the answer to a config that has none, and keeps all else in it.
pub fn record(config: &UserConfig, opinions: bool) -> Result<Edit> {
    let before = read(&config.path)?;
    let mut wanted = config.file.clone();
    wanted.opinions = Some(opinions);
    let after = candidates(before.as_deref().unwrap_or_default(), opinions)
        .find(|text| ConfigFile::parse(text.as_bytes()).is_ok_and(|file| file == wanted))
        .with_context(|| {
            format!(
                "cannot add to {}; put `opinions: {opinions}` there",
                config.path.display()
            )
        })?;
    Ok(Edit {
        path: config.path.clone(),
        before,
        after: Some(after),
        gist: Vec::new(),
        receipt: None,
    })
}

/// The text with the setting added as JSON, as a last YAML line, and inside YAML's braces.
fn candidates(text: &str, opinions: bool) -> impl Iterator<Item = String> {
    let json = JsonDocument::parse(
        text,
        SettingsSyntax {
            byte_order_mark: true,
            comments: false,
        },
    )
    .and_then(|mut document| {
        document
            .append(&[], Some("opinions"), &opinions)
            .map(|()| document.text())
    });
    let newline = newline(text);
    let gap = if text.is_empty() || text.ends_with('\n') {
        ""
    } else {
        newline
    };
    let block = format!(
        "{text}{gap}# Whether Shadow asks the judge for its opinion, which spends your key or quota.{newline}\
         opinions: {opinions}{newline}"
    );
    json.into_iter().chain([
        block,
        text.replacen('{', &format!("{{opinions: {opinions}, "), 1),
    ])
}
