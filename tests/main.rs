//! Tests of the real binary and the real component.

#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod artifacts;
mod check;
mod commands;
mod docs;
mod doctor;
mod embedding;
mod gates;
mod git_work;
mod hook;
mod install;
mod judge;
mod log;
mod modules;
mod places;
mod policy;
mod released;
mod risks;
mod sandbox;
mod support;
mod unhook;
mod usage;
