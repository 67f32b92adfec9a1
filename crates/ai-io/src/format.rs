//! The kinds of input. Those of logs come from the registry of readers, which declares the enum.

/// Declares `Format`, with a variant and a title for each log.
macro_rules! declare_format {
    ($($log:ident => $title:literal,)*) => {
        /// A kind of input.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Format {
            /// CSV, TSV and the like.
            Delimited,
            /// One JSON object a line.
            JsonLines,
            /// A JSON array of objects.
            JsonArray,
            /// A JSON object of columns or of rows.
            JsonObject,
            /// A sheet of an Excel or OpenDocument file.
            Workbook,
            /// Apache Parquet.
            Parquet,
            /// An Arrow file or stream.
            Arrow,
            $(
                #[doc = concat!("From a harness: ", $title, ".")]
                $log,
            )*
            /// Columns passed in by a program.
            Memory,
        }

        impl std::fmt::Display for Format {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self {
                    Self::Delimited => "delimited text",
                    Self::JsonLines => "JSON Lines",
                    Self::JsonArray => "JSON array",
                    Self::JsonObject => "JSON object",
                    Self::Workbook => "workbook",
                    Self::Parquet => "Parquet",
                    Self::Arrow => "Arrow",
                    $(Self::$log => $title,)*
                    Self::Memory => "columns in memory",
                })
            }
        }
    };
}

pub(crate) use declare_format;
