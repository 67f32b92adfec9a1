use ai_core::means::Mean;
use ai_core::{Confidence, Estimate, Factor, Scale, control};

/// A row that counts.
struct Entry {
    cluster: u32,
    group: u32,
    value: f64,
}

impl Entry {
    fn cell(&self) -> (u32, u32) {
        (self.cluster, self.group)
    }
}

/// One unit's rows in one group.
pub(super) struct Cell {
    pub unit: u32,
    pub group: usize,
    pub size: f64,
    pub total: f64,
}

/// The mean of one quantity in each group.
pub(super) struct Rates {
    pub means: Vec<Mean>,
    /// By unit. Empty for independent values of 0 and 1, which the means describe in full.
    pub cells: Vec<Cell>,
    /// `None` for values of 0 and 1.
    pub scale: Option<Scale>,
}

impl Rates {
    /// `value` says whether a row counts, and what it holds.
    pub fn new(
        group: &Factor,
        cluster: Option<&Factor>,
        scale: Option<Scale>,
        value: impl Fn(usize) -> (bool, f64),
    ) -> Self {
        if cluster.is_none() && scale.is_none() {
            return Self { means: count(group, value), cells: Vec::new(), scale };
        }
        let mut entries = Vec::new();
        for (row, &group) in group.codes().iter().enumerate() {
            if let (true, value) = value(row) {
                entries.push(Entry {
                    cluster: cluster.map_or(0, |cluster| cluster.codes()[row]),
                    group,
                    value: scale.map_or(value, |scale| scale.standardise(value)),
                });
            }
        }
        control::checkpoint();
        // In one order whatever that of the rows, so that sums and random signs are too.
        entries.sort_unstable_by(|a, b| a.cell().cmp(&b.cell()).then(a.value.total_cmp(&b.value)));
        let cell = |(same, index): (&[Entry], u32)| Cell {
            unit: if cluster.is_some() { same[0].cluster } else { index },
            group: same[0].group as usize,
            size: same.len() as f64,
            total: same.iter().map(|entry| entry.value).sum(),
        };
        let units = entries.chunk_by(|a, b| cluster.is_some() && a.cell() == b.cell());
        let cells: Vec<Cell> = units.zip(0..).map(cell).collect();
        let mut means = vec![Mean::default(); group.levels()];
        for cell in &cells {
            means[cell.group].add(cell.size, cell.total);
        }
        Self { means, cells, scale }
    }

    pub fn estimate(&self, group: usize, confidence: Confidence) -> Estimate {
        match self.scale {
            None => self.means[group].proportion(confidence),
            Some(scale) => {
                self.means[group].estimate(confidence).rescaled(scale.origin, scale.unit)
            }
        }
    }
}

/// Each group's share of independent values of 0 and 1, counted without a branch.
fn count(group: &Factor, value: impl Fn(usize) -> (bool, f64)) -> Vec<Mean> {
    let mut counts = vec![[0u32; 2]; group.levels()];
    for (row, &group) in group.codes().iter().enumerate() {
        let (is_counted, value) = value(row);
        let [hits, all] = &mut counts[group as usize];
        *hits += u32::from(is_counted & (value > 0.0));
        *all += u32::from(is_counted);
    }
    counts.into_iter().map(|[hits, all]| Mean::of_counts(hits.into(), all.into())).collect()
}
