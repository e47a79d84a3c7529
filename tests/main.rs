//! Tests of the real binary and the real component.

#![expect(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test fails by panicking")]

mod check;
mod gates;
mod judge;
mod sandbox;
mod support;
