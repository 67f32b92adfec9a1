//! From rows to one value for each item.

use std::borrow::Cow;

use ai_core::Factor;

use super::Columns;
use crate::data::{Frame, Key, Scored, mean_of_repeats};
use crate::engine::Context;
use crate::{Error, Role};

/// The most items times systems.
const MOST_CELLS: usize = 100_000_000;

/// The items of some rows. Without a case, each row is one.
pub(super) struct Items<'a> {
    pub frame: &'a Frame<'a>,
    /// The item of each row.
    pub item: Cow<'a, Factor>,
    case: Option<&'a Key>,
    cx: &'a Context<'a>,
}

#[derive(Default)]
pub(super) struct Systems {
    pub names: Vec<String>,
    /// System after system, each one's mean on each item, over any raters, prompts and runs.
    pub scores: Vec<f64>,
}

/// What the columns of text say about each item.
pub(super) struct Words<'a> {
    pub ids: Vec<Cow<'a, str>>,
    pub texts: Option<Vec<&'a str>>,
    pub golds: Option<Vec<&'a str>>,
    pub embeddings: Option<Vec<&'a str>>,
    /// Each with its header.
    pub labels: Vec<(&'a str, Vec<&'a str>)>,
    /// The headers of the columns in which the rows of one item differ.
    pub varying: Vec<&'a str>,
}

impl<'a> Items<'a> {
    pub fn new(frame: &'a Frame<'a>, cx: &'a Context<'a>) -> Self {
        let case = cx.identity.with_role(Role::Case);
        let item =
            case.map_or_else(|| Cow::Owned(frame.each_row()), |case| frame.labelled(&case.columns));
        Self { frame, item, case, cx }
    }

    pub fn require_distinct(&self) -> Result<(), Error> {
        let (frame, cell) = (self.frame, self.cx.identity.cell());
        let Some((first, second)) = self.case.and_then(|_| frame.factor(&cell).first_repeat())
        else {
            return Ok(());
        };
        let (id, earlier) = (frame.describe(&cell, second), frame.place_beside(first, second));
        Err(frame.fault(second, format!("{id} is also on {earlier}; give each item its own")))
    }

    /// The cluster of each item.
    pub fn clusters(&self) -> Option<Factor> {
        let cluster = self.cx.identity.cluster.as_ref()?;
        Some(self.frame.factor(&cluster.columns).take(&self.item.first_rows()))
    }

    /// Each item's mean in a column of numbers.
    pub fn means_of(&self, column: usize) -> Result<Vec<f64>, Error> {
        let read = Scored::read_numbers(self.frame, column, self.cx.spec)?;
        let items = self.item.codes().iter().map(|&item| item as usize);
        Ok(means(self.item.levels(), items.zip(read.scores())))
    }

    /// `data` holds those of the rows that have a score.
    pub fn systems(&self, data: &Scored) -> Result<Systems, Error> {
        let identity = &self.cx.identity;
        let model = identity.with_role(Role::Model).map_or(&[][..], |model| &model.columns);
        let (system, items) = (data.frame.labelled(model), self.item.levels());
        if system.levels() * items > MOST_CELLS {
            let problem =
                format!("items times models may be at most {MOST_CELLS}; keep fewer with --where");
            return Err(Error::unsupported(problem));
        }
        let mut here = 0;
        let place = |(row, &system): (usize, &u32)| {
            while self.frame.origin(here) < data.frame.origin(row) {
                here += 1;
            }
            system as usize * items + self.item.codes()[here] as usize
        };
        let cells = system.codes().iter().enumerate().map(place).zip(data.quantities()?);
        let (scores, single) = rayon::join(
            || means(system.levels() * items, cells),
            || self.case.map_or(Ok(()), |_| data.require_one_per_cell(&identity.cell())),
        );
        single?;
        let names = match model {
            [] => vec![data.header().to_owned()],
            _ => system.labels().map(Cow::into_owned).collect(),
        };
        Ok(Systems { names, scores })
    }

    pub fn words(&self, columns: &Columns) -> Words<'_> {
        let mut varying = Vec::new();
        let mut of_items = |column: usize| {
            let (chosen, differ) = self.one_text_each(column);
            if differ {
                varying.push(self.frame.header(column));
            }
            chosen
        };
        let by_row = |row| Cow::Owned(format!("row {}", self.frame.origin(row) + 1));
        Words {
            ids: match self.case {
                Some(_) => self.item.labels().collect(),
                None => (0..self.frame.len()).map(by_row).collect(),
            },
            texts: columns.text.map(&mut of_items),
            golds: columns.gold.map(&mut of_items),
            embeddings: columns.embedding.map(&mut of_items),
            labels: columns
                .labels
                .iter()
                .map(|&column| (self.frame.header(column), of_items(column)))
                .collect(),
            varying,
        }
    }

    /// Each item's text in a column, and whether any has several. Of those, it is the last in
    /// alphabetical order.
    fn one_text_each(&self, column: usize) -> (Vec<&'a str>, bool) {
        let labels = self.frame.labels(column);
        let blank = self.frame.has_blanks(column).then_some(0);
        let (mut chosen, mut differ) = (vec![None; self.item.levels()], false);
        for (&item, &level) in self.item.codes().iter().zip(labels.factor().codes()) {
            if Some(level) != blank {
                let known = &mut chosen[item as usize];
                differ |= known.is_some_and(|known| known != level);
                *known = (*known).max(Some(level));
            }
        }
        let text = |level: Option<u32>| level.map_or("", |level| labels.name(level as usize));
        (chosen.into_iter().map(text).collect(), differ)
    }
}

/// The mean of the known values in each cell.
fn means<'a>(cells: usize, values: impl Iterator<Item = (usize, &'a f64)>) -> Vec<f64> {
    let (mut means, mut repeats) = (vec![f64::NAN; cells], Vec::new());
    for (cell, &value) in values.filter(|(_, value)| !value.is_nan()) {
        if means[cell].is_nan() {
            means[cell] = value;
        } else {
            repeats.push((cell, value));
        }
    }
    repeats.sort_unstable_by_key(|&(cell, _)| cell);
    for same in repeats.chunk_by(|a, b| a.0 == b.0) {
        let first = &mut means[same[0].0];
        *first = mean_of_repeats(same.iter().map(|repeat| repeat.1).chain([*first]));
    }
    means
}
