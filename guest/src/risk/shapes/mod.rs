//! The kinds of harm. Each row has a stable code, a phrase for the human, commands that have the shape
//! and near misses that have none. The tests run every example; only the first is compiled in, for the
//! manual.

use super::Shape;

/// A shape with its examples.
pub(super) struct ShapeRow {
    pub shape: &'static Shape,
    pub example: &'static str,
    #[cfg(test)]
    pub more: &'static [&'static str],
    #[cfg(test)]
    pub not: &'static [&'static str],
}

macro_rules! shapes {
    (@action) => { None };
    (@action $action:ident) => { Some(crate::operation::Action::$action) };
    ($category:expr; $(
        $name:ident $code:literal $(as $action:ident)? $says:literal
        matches [$example:literal $(, $more:literal)* $(,)?]
        not [$($not:literal),+ $(,)?]
    )*) => {
        $(pub(in crate::risk) static $name: super::Shape =
            super::Shape {
                category: $category,
                code: $code,
                says: $says,
                action: shapes!(@action $($action)?),
            };)*

        pub(super) static ROWS: &[super::ShapeRow] = &[$(super::ShapeRow {
            shape: &$name,
            example: $example,
            #[cfg(test)]
            more: &[$($more),*],
            #[cfg(test)]
            not: &[$($not),+],
        }),*];
    };
}

mod action;
mod credential;
mod data_loss;
mod privilege;
mod publish;

pub(super) use {action::*, credential::*, data_loss::*, privilege::*, publish::*};

pub(super) fn rows() -> impl Iterator<Item = &'static ShapeRow> {
    [
        data_loss::ROWS,
        publish::ROWS,
        privilege::ROWS,
        credential::ROWS,
        action::ROWS,
    ]
    .into_iter()
    .flatten()
}
