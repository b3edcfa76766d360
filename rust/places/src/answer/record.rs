//! Results as named fields, for a caller that builds tables or objects of its own.

use std::borrow::Cow;

/// The contents of a field.
#[derive(Debug, PartialEq)]
pub enum Value<'a> {
    /// It does not apply, or is not known.
    Missing,
    /// A position.
    Whole(usize),
    /// A probability, a distance or an angle.
    Number(f64),
    /// A name.
    Text(Cow<'a, str>),
    /// Several values.
    List(Vec<Value<'a>>),
    /// Values by their names.
    Map(Vec<(&'a str, Value<'a>)>),
}

/// A field's name, and how to read it.
pub type Field<'a, R> = (&'static str, fn(&R) -> Value<'a>);

/// A result whose fields can be read by name.
pub trait Record<'a>: Sized + 'a {
    /// Its fields.
    const FIELDS: &'a [Field<'a, Self>];

    /// Every field.
    fn to_value(&self) -> Value<'a> {
        Value::Map(Self::FIELDS.iter().map(|&(name, read)| (name, read(self))).collect())
    }
}

/// Implements [`Record`] with the methods of these names, or with `method as "name"`.
macro_rules! record {
    ($type:ident: $($method:ident $(as $name:literal)?),+ $(,)?) => {
        impl<'a> $crate::Record<'a> for $type<'a> {
            const FIELDS: &'a [$crate::Field<'a, Self>] =
                &[$(([$($name,)? stringify!($method)][0], |record| record.$method().into())),+];
        }
    };
}
pub(super) use record;

/// A number rounded to so many decimals, so that it prints short.
/// Adding zero turns −0 into 0.
pub(super) fn rounded(number: f32, decimals: i32) -> f64 {
    (f64::from(number) * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals) + 0.0
}

impl From<usize> for Value<'_> {
    fn from(whole: usize) -> Self {
        Self::Whole(whole)
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

impl<'a, T: Into<Value<'a>>> From<Vec<T>> for Value<'a> {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// Pairs that become a [`Value::Map`].
pub struct Pairs<'a, T>(pub Vec<(&'a str, T)>);

impl<'a, T: Into<Value<'a>>> From<Pairs<'a, T>> for Value<'a> {
    fn from(Pairs(pairs): Pairs<'a, T>) -> Self {
        Self::Map(pairs.into_iter().map(|(name, value)| (name, value.into())).collect())
    }
}
