//! Turns the lines of the registry into [`Command`](crate::Command), [`Analysis`](crate::Analysis)
//! and all that matches on them.

/// Each line is `Command => folder { Variant(ResultType) }`. The folder must have an `INFO`, and the
/// type must implement [`Report`](crate::outcome::Report), or this does not compile.
macro_rules! registry {
    ($($command:ident => $folder:ident { $($variant:ident($found:ty))* })*) => {
        /// A question to put to the data; see [`Command::question`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Command {
            $(
                #[doc = concat!("The command `", stringify!($folder), "`.")]
                $command,
            )*
        }

        impl Command {
            /// Every command.
            pub const ALL: &'static [Self] = &[$(Self::$command),*];

            pub(crate) fn info(self) -> &'static $crate::engine::Info {
                match self {
                    $(Self::$command => &$folder::INFO,)*
                }
            }
        }

        /// The figures of an analysis.
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Analysis {
            $($(
                #[doc = concat!("A result of [`Command::", stringify!($command), "`].")]
                $variant(Box<$found>),
            )*)*
        }

        impl Analysis {
            /// The command that gives this result.
            pub fn command(&self) -> Command {
                match self {
                    $($(Self::$variant(_) => Command::$command,)*)*
                }
            }

            pub(crate) fn report(&self) -> &dyn $crate::outcome::Report {
                match self {
                    $($(Self::$variant(found) => &**found,)*)*
                }
            }

            /// Reads a command's result as the first of its types that fits.
            pub(crate) fn from_json(command: Command, json: &str) -> serde_json::Result<Self> {
                let mut first_fault = None;
                $($(
                    if command == Command::$command {
                        match serde_json::from_str(json) {
                            Ok(found) => return Ok(Self::$variant(found)),
                            Err(fault) => first_fault = first_fault.or(Some(fault)),
                        }
                    }
                )*)*
                let no_result = || serde::de::Error::custom(format!("`{command}` is no analysis"));
                Err(first_fault.unwrap_or_else(no_result))
            }
        }

        $($(
            impl From<$found> for Analysis {
                fn from(found: $found) -> Self {
                    Self::$variant(Box::new(found))
                }
            }
        )*)*

        /// Whatever the folders make public.
        pub(crate) mod exports {
            $(
                #[allow(unused_imports, reason = "some folders have no public type of their own")]
                pub use super::$folder::*;
            )*
        }
    };
}

pub(super) use registry;
