//! Declares the Rust mirror of a WIT type once, for the host, the guest and the log alike.
//!
//! The guest's bindings are generated onto these types and wasmtime checks them against the component
//! when a function is first used, so a mirror that drifts from `wit/` does not get far.

/// A WIT `record`. A field whose WIT name has several words gives it after `=`.
macro_rules! wit_record {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $type:ty $(= $wit:literal)?,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(
            feature = "runtime",
            derive(wasmtime::component::ComponentType, wasmtime::component::Lift, wasmtime::component::Lower),
            component(record)
        )]
        pub struct $name {
            $($(#[$field_meta])* $(#[cfg_attr(feature = "runtime", component(name = $wit))])? pub $field: $type,)*
        }
    };
}

/// A WIT `variant`. In JSON its cases are in snake case.
macro_rules! wit_variant {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$case_meta:meta])* $case:ident $(($type:ty))? = $wit:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[cfg_attr(
            feature = "runtime",
            derive(wasmtime::component::ComponentType, wasmtime::component::Lift, wasmtime::component::Lower),
            component(variant)
        )]
        pub enum $name {
            $($(#[$case_meta])* #[cfg_attr(feature = "runtime", component(name = $wit))] $case $(($type))?,)*
        }
    };
}

/// A WIT `enum`, ordered as declared. In JSON and on display its cases are in snake case.
macro_rules! wit_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$case_meta:meta])* $case:ident = $wit:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[cfg_attr(
            feature = "runtime",
            derive(wasmtime::component::ComponentType, wasmtime::component::Lift, wasmtime::component::Lower),
            component(enum)
        )]
        #[repr(u8)]
        pub enum $name {
            $($(#[$case_meta])* #[cfg_attr(feature = "runtime", component(name = $wit))] $case,)*
        }

        impl $name {
            /// Every case, in order.
            pub const ALL: &[Self] = &[$(Self::$case),*];

            /// The guest's generated bindings call this by name.
            #[doc(hidden)]
            #[expect(clippy::indexing_slicing, reason = "the canonical ABI has checked the discriminant")]
            pub fn _lift(discriminant: u8) -> Self {
                Self::ALL[usize::from(discriminant)]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&match self { $(Self::$case => $wit,)* }.replace('-', "_"))
            }
        }
    };
}

pub(crate) use {wit_enum, wit_record, wit_variant};

/// Lets the log leave out a flag that is not set.
pub(crate) fn is_false(flag: &bool) -> bool {
    !flag
}
