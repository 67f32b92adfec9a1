use crate::Chart;

/// The most rows that a table keeps for HTML.
const MOST_ROWS: usize = 200;

/// A whole report.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// Its title.
    pub title: String,
    /// Its sections, in reading order.
    pub sections: Vec<Section>,
}

/// A heading and what stands under it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// The heading; an empty one is not shown.
    pub heading: String,
    /// The content.
    pub blocks: Vec<Block>,
}

/// A unit of content. In its text, backticks mark a name, such as a column's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Block {
    /// The answer, in a sentence or two.
    Verdict(Tone, String),
    /// Running text.
    Paragraph(String),
    /// Figures.
    Table(Table),
    /// A plot. Only HTML shows it.
    Chart(Box<Chart>),
    /// More for the reader who asks. Only HTML shows it, folded up.
    Detail(Section),
    /// A titled list.
    List {
        /// What the items are.
        title: String,
        /// Whether their order is a ranking.
        ranked: bool,
        /// The items.
        items: Vec<String>,
    },
}

/// How a finding stands, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    /// It can be relied on.
    Good,
    /// It is a fact, neither good nor bad.
    Neutral,
    /// It needs care.
    Caution,
    /// It cannot be relied on.
    Bad,
}

impl Tone {
    /// The tone that a cell stands for, in a column of verdicts.
    pub(crate) fn in_cell(heading: &str, cell: &str) -> Option<Self> {
        if heading != "Verdict" {
            return None;
        }
        [Self::Good, Self::Neutral, Self::Caution, Self::Bad]
            .into_iter()
            .find(|tone| tone.label() == cell)
    }

    /// A word for the tone, so that colour is never the only sign of it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Good => "GOOD",
            Self::Neutral => "INFO",
            Self::Caution => "CAUTION",
            Self::Bad => "POOR",
        }
    }
}

/// Rows of text under headings.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// Each column's heading, and whether it holds numbers.
    pub columns: Vec<(String, bool)>,
    /// The cells, row by row.
    pub rows: Vec<Vec<String>>,
    /// What was left out, if the table is cut short.
    pub omitted: Option<String>,
    /// The first of those rows, which HTML shows on request.
    pub further_rows: Vec<Vec<String>>,
    /// The number of rows if none were left out.
    pub all_rows: usize,
}

impl Document {
    /// An empty report.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), sections: Vec::new() }
    }

    /// Appends a section, unless it is empty.
    #[must_use]
    pub fn section(mut self, section: Section) -> Self {
        if !section.blocks.is_empty() {
            self.sections.push(section);
        }
        self
    }
}

impl Section {
    /// An empty section.
    pub fn new(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), blocks: Vec::new() }
    }

    /// Appends a verdict.
    #[must_use]
    pub fn verdict(self, tone: Tone, text: impl Into<String>) -> Self {
        self.with(Block::Verdict(tone, text.into()), true)
    }

    /// Appends a paragraph, unless it is empty.
    #[must_use]
    pub fn paragraph(self, text: impl Into<String>) -> Self {
        let text = text.into();
        let shown = !text.is_empty();
        self.with(Block::Paragraph(text), shown)
    }

    /// Appends a table, unless it has no rows.
    #[must_use]
    pub fn table(self, table: Table) -> Self {
        let shown = !table.rows.is_empty();
        self.with(Block::Table(table), shown)
    }

    /// Appends a plot, unless it has no marks.
    #[must_use]
    pub fn chart(self, chart: Chart) -> Self {
        let shown = !chart.is_empty();
        self.with(Block::Chart(chart.into()), shown)
    }

    /// Appends a folded section, unless it is empty.
    #[must_use]
    pub fn detail(self, section: Self) -> Self {
        let shown = !section.blocks.is_empty();
        self.with(Block::Detail(section), shown)
    }

    /// Appends a numbered list, unless it is empty.
    #[must_use]
    pub fn ranked(self, title: &str, items: impl IntoIterator<Item = String>) -> Self {
        self.list(title, true, items.into_iter().collect())
    }

    /// Appends a bulleted list, unless it is empty.
    #[must_use]
    pub fn bullets(self, title: &str, items: impl IntoIterator<Item = String>) -> Self {
        self.list(title, false, items.into_iter().collect())
    }

    fn list(self, title: &str, ranked: bool, items: Vec<String>) -> Self {
        let shown = !items.is_empty();
        self.with(Block::List { title: title.to_owned(), ranked, items }, shown)
    }

    fn with(mut self, block: Block, shown: bool) -> Self {
        if shown {
            self.blocks.push(block);
        }
        self
    }
}

impl Table {
    /// A table that starts with these columns of text.
    pub fn new<S: Into<String>>(headings: impl IntoIterator<Item = S>) -> Self {
        let columns = headings.into_iter().map(|heading| (heading.into(), false)).collect();
        Self { columns, ..Self::default() }
    }

    /// Appends a column of text.
    #[must_use]
    pub fn text(mut self, heading: impl Into<String>) -> Self {
        self.columns.push((heading.into(), false));
        self
    }

    /// Appends a column of numbers.
    #[must_use]
    pub fn numeric(mut self, heading: impl Into<String>) -> Self {
        self.columns.push((heading.into(), true));
        self
    }

    /// Appends a row.
    #[must_use]
    pub fn row<S: Into<String>>(mut self, cells: impl IntoIterator<Item = S>) -> Self {
        self.rows.push(cells.into_iter().map(Into::into).collect());
        self.all_rows += 1;
        self
    }

    /// Appends rows.
    #[must_use]
    pub fn rows<R: IntoIterator<Item = String>>(
        mut self,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        for row in rows {
            self = self.row(row);
        }
        self
    }

    /// Appends up to `limit` rows, and says how many more `things` there are.
    #[must_use]
    pub fn first_rows<R: IntoIterator<Item = String>>(
        self,
        rows: impl ExactSizeIterator<Item = R>,
        limit: usize,
        things: &str,
    ) -> Self {
        let all = rows.len();
        self.some_rows(rows, limit, all, things)
    }

    /// As [`Table::first_rows`], where `rows` are themselves only the first of `all`.
    #[must_use]
    pub fn some_rows<R: IntoIterator<Item = String>>(
        mut self,
        mut rows: impl ExactSizeIterator<Item = R>,
        limit: usize,
        all: usize,
        things: &str,
    ) -> Self {
        if all > limit {
            let rest = if rows.len() < all { "more" } else { "them all" };
            self.omitted = Some(format!(
                "Showing {limit} of {} {things}; the JSON report has {rest}.",
                crate::format::count(all)
            ));
        }
        self = self.rows(rows.by_ref().take(limit));
        self.further_rows =
            rows.take(MOST_ROWS.saturating_sub(limit)).map(Vec::from_iter).collect();
        self.all_rows += all.saturating_sub(limit);
        self
    }

    /// Says where the rows that are left out can be had, if not in the JSON report.
    #[must_use]
    pub fn with_rest(mut self, place: &str) -> Self {
        self.omitted =
            self.omitted.and_then(|note| Some(format!("{}; {place}.", note.rsplit_once(';')?.0)));
        self
    }
}
