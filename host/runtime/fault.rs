//! The ways in which a call into a component can fail to give an answer.

use wasmtime::Trap;

/// Why the component did not answer. Each ends in a `defer` with this code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub code: &'static str,
    pub message: String,
}

impl Fault {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
        }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

impl From<wasmtime::Error> for Fault {
    fn from(error: wasmtime::Error) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            return fault.clone();
        }
        match error.downcast_ref::<Trap>() {
            Some(Trap::OutOfFuel) => {
                Self::new("fuel_exhausted", "the policy module ran out of fuel")
            }
            Some(Trap::StackOverflow) => {
                Self::new("stack_exhausted", "the policy module recursed too deeply")
            }
            Some(Trap::Interrupt) => {
                Self::new("module_timeout", "the policy module ran out of time")
            }
            _ => Self::new(
                "module_trap",
                format!("the policy module failed: {}", error.root_cause()),
            ),
        }
    }
}
