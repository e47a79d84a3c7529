//! Sayso's decision logic. It has no clock, environment, file system or randomness, so one request and
//! one constitution give one answer.

#![deny(unsafe_code)]

pub mod authority;
pub mod bindings;
pub mod constitution;
mod copyable;
pub mod effects;
mod gate;
pub mod judge;
pub mod manual;
pub mod observer;
pub mod operation;
pub mod path;
pub mod programs;
pub mod records;
pub mod redact;
pub mod risk;
mod secret_names;
pub mod shell;
mod verdict;
pub mod word;

pub use gate::{Gate, HouseRule, Objection};
pub use verdict::Host;
