//! The standard component: a policy module with no house rule, and the constitution tools.

mod policy;

sayso_guest::export_module!();
