//! The registry of log readers. Each line names a module here, the type in it that implements
//! [`Harness`], and what people call its files. The type's name is also its variant of [`Format`].

use super::harness::Harness;
use crate::format::declare_format;

macro_rules! register {
    ($($module:ident::$name:ident => $title:literal,)*) => {
        $(mod $module;)*

        pub(super) const HARNESSES: &[&dyn Harness] = &[$(&$module::$name),*];

        declare_format!($($name => $title,)*);
    };
}

// The first that claims a file gets it, so a reader stands above any that could mistake its files.
register! {
    lm_eval::LmEval => "lm-evaluation-harness samples",
    inspect::Inspect => "Inspect log",
    promptfoo::Promptfoo => "promptfoo output",
}
