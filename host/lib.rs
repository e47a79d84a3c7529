//! Sayso decides whose say-so a coding agent's tool call needs.

pub mod wire;
