//! Enums that are values.

/// Declares an enum with the name that users see of each variant, as the DBC's value tables have.
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($(#[$each:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        $visibility enum $name { $($(#[$each])* $variant,)* }

        impl $name {
            $visibility const NAMES: &[&str] = &[$($text),*];

            $visibility const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            $visibility fn named(name: &str) -> Option<$name> {
                [$($name::$variant),*].into_iter().find(|variant| variant.name() == name)
            }
        }
    };
}
