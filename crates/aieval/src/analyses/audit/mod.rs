//! Every analysis that the columns support.

use crate::data::FilesAre;
use crate::engine::{Info, Stage};

pub(super) const INFO: Info = Info {
    name: "audit",
    question: "Can I trust this eval? Runs every analysis that the columns support",
    example: "ratings.csv -o report.html",
    roles: &[],
    options: &[],
    options_alone: &[],
    audited: false,
    files_are: FilesAre::Models,
    bytes_per_row: 250.0,
    stage: Stage::Audit,
    from_saved: None,
};
