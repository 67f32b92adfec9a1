//! Says what was left out of a table, or read in a way that its writer may not expect.

use super::Delimited;

impl Delimited {
    pub fn notes(&self) -> Vec<String> {
        let (file, mut notes) = (&self.file, Vec::new());
        let at = |offset| self.place_at(offset).within_file();
        if self.header.survey_rows > 0 {
            notes.push(format!(
                "{file} is a Qualtrics export with {} header rows; the first names the columns.",
                self.header.survey_rows
            ));
        }
        if let Some(first) = self.first_literal_quote {
            notes.push(format!(
                "In {file}, quotes that start a value but do not enclose it were read as text, \
                 first on {}.",
                at(first)
            ));
        }
        if let Some(short) = &self.extent.short {
            notes.push(format!(
                "In {file}, {} rows stop before the header does; their last cells, from `{}` at \
                 the earliest, were read as empty.",
                short.rows,
                self.names[short.least.saturating_sub(self.extent.columns.start)]
            ));
        }
        if let Some(first) = self.extent.beside {
            notes.push(format!(
                "In {file}, cells to the right of the last column, `{}`, were left out, first on {}.",
                self.names.last().map_or("", String::as_str),
                at(first)
            ));
        }
        if self.extent.end < self.text.len() {
            notes.push(format!(
                "In {file}, what follows a blank row under the table was taken for a note and \
                 left out, from {}.",
                at(self.extent.end)
            ));
        }
        notes
    }
}
