//! Numbers that users set: each is declared once, with its default and its range.

use retick_core::SetupError;
use retick_core::files::FileError;
use retick_core::toml_file::TomlFile;
use retick_math::{Angle, Fixed};
use serde::{Deserialize, Deserializer, de};
use std::fmt::{self, Display};
use std::marker::PhantomData;

/// A value that a match cannot be played with.
#[derive(Debug)]
pub(crate) struct SettingError {
    /// Dotted, as in `spawn.2.position`.
    path: String,
    cause: String,
}

impl SettingError {
    pub fn new(path: impl Display, cause: impl Display) -> SettingError {
        SettingError { path: path.to_string(), cause: cause.to_string() }
    }

    /// The same fault, as seen from the table that holds `parent`.
    pub fn under(self, parent: impl Display) -> SettingError {
        SettingError { path: format!("{parent}.{}", self.path), ..self }
    }

    /// The fault of what was read from under `key`, or else from the whole `file`.
    pub fn in_file(self, file: &TomlFile, key: Option<&str>) -> FileError {
        let SettingError { path, cause } = key.into_iter().fold(self, SettingError::under);
        file.error_in(&path, format_args!("`{path}` {cause}"))
    }
}

impl From<SettingError> for SetupError {
    fn from(fault: SettingError) -> SetupError {
        SetupError::new(format_args!("`{}` {}", fault.path, fault.cause))
    }
}

pub(crate) fn within(path: &str, value: Fixed, min: Fixed, max: Fixed) -> Result<(), SettingError> {
    if (min..=max).contains(&value) {
        return Ok(());
    }
    Err(SettingError::new(path, format_args!("must be from {min} to {max}, but is {value}")))
}

/// A type that a setting can have.
pub(crate) trait Setting: for<'de> Deserialize<'de> {
    /// The number that a range applies to.
    fn number(&self) -> Option<Fixed> {
        None
    }

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}

impl Setting for bool {}

impl Setting for Fixed {
    fn number(&self) -> Option<Fixed> {
        Some(*self)
    }
}

impl Setting for Option<Fixed> {
    fn number(&self) -> Option<Fixed> {
        *self
    }
}

impl Setting for Angle {
    fn number(&self) -> Option<Fixed> {
        Some(self.degrees())
    }
}

impl Setting for u32 {
    fn number(&self) -> Option<Fixed> {
        Some(Fixed::from_int((*self).into()))
    }

    /// `6` and `6.0` mean the same for a count, too.
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        if !deserializer.is_human_readable() {
            return u32::deserialize(deserializer);
        }
        let number = Fixed::deserialize(deserializer)?;
        let whole = number.floor();
        if whole < 0 || Fixed::from_int(whole) != number {
            return Err(de::Error::custom(format_args!(
                "expected a whole number that is not negative, found {number}"
            )));
        }
        u32::try_from(whole).map_err(|_| de::Error::custom("the number is too large"))
    }
}

/// Reads a name, such as that of an enum's variant. In a file it may have any letter case, and spaces
/// around it.
pub(crate) fn name<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    if !from.is_human_readable() {
        return T::deserialize(from);
    }
    let typed = String::deserialize(from)?.trim().to_ascii_lowercase();
    T::deserialize(de::value::StringDeserializer::new(typed))
}

/// Reads a section from a table only. Serde would also take a list, as the fields in their order.
pub(crate) fn table<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<T, D::Error> {
    struct Table<T>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Table<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a table")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
            T::deserialize(de::value::MapAccessDeserializer::new(map))
        }
    }
    if from.is_human_readable() {
        from.deserialize_map(Table(PhantomData))
    } else {
        T::deserialize(from)
    }
}

/// Declares a section of the tuning. Each field is `name: Type = default, in min..=max;`, and a
/// default that is not a bare number or truth value goes in parentheses.
macro_rules! settings {
    (
        $(#[$doc:meta])*
        $section:ident {$(
            $(#[$field_doc:meta])*
            $field:ident: $type:ident $(<$inner:ty>)? = $default:tt
            $(, in $min:literal..=$max:literal)?;
        )*}
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $section {$(
            $(#[$field_doc])*
            #[serde(deserialize_with = "crate::setting::Setting::read")]
            pub $field: $type $(<$inner>)?,
        )*}

        impl Default for $section {
            fn default() -> Self {
                $section {$($field: $crate::setting::settings!(@default $type $default)),*}
            }
        }

        impl $section {
            pub(crate) fn check_ranges(&self) -> Result<(), $crate::setting::SettingError> {
                $($(if let Some(number) = $crate::setting::Setting::number(&self.$field) {
                    let min = retick_math::fx!($min);
                    let max = retick_math::fx!($max);
                    $crate::setting::within(stringify!($field), number, min, max)?;
                })?)*
                Ok(())
            }
        }
    };
    (@default $type:ident ($value:expr)) => { $value };
    (@default Fixed $value:literal) => { retick_math::fx!($value) };
    (@default Angle $value:literal) => { retick_math::Angle::from_degrees(retick_math::fx!($value)) };
    (@default $type:ident $value:literal) => { $value };
}
pub(crate) use settings;
