use ai_core::means::Mean;
use ai_core::{Confidence, Estimate, Factor, Scale};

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
        let rows = group.codes().iter().enumerate().map(|(row, &group)| (row, group, value(row)));
        if cluster.is_none() && scale.is_none() {
            let mut counts = vec![[0u32; 2]; group.levels()];
            for (_, group, (counts_here, value)) in rows {
                let [hits, all] = &mut counts[group as usize];
                (*hits, *all) =
                    (*hits + u32::from(counts_here & (value > 0.0)), *all + u32::from(counts_here));
            }
            return Self {
                means: counts
                    .into_iter()
                    .map(|[hits, all]| Mean::of_counts(hits.into(), all.into()))
                    .collect(),
                cells: Vec::new(),
                scale,
            };
        }
        let standard = |value: f64| scale.map_or(value, |scale| scale.standardise(value));
        let counted = rows.filter(|(.., (counts, _))| *counts);
        let mut sorted: Vec<(u32, u32, f64)> = counted
            .map(|(row, group, (_, value))| {
                (cluster.map_or(0, |cluster| cluster.codes()[row]), group, standard(value))
            })
            .collect();
        sorted.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)));
        let cell = |(same, index): (&[(u32, u32, f64)], u32)| Cell {
            unit: if cluster.is_some() { same[0].0 } else { index },
            group: same[0].1 as usize,
            size: same.len() as f64,
            total: same.iter().map(|row| row.2).sum(),
        };
        let cells: Vec<Cell> = sorted
            .chunk_by(|a, b| cluster.is_some() && (a.0, a.1) == (b.0, b.1))
            .zip(0..)
            .map(cell)
            .collect();
        let mut means = vec![Mean::default(); group.levels()];
        cells.iter().for_each(|cell| means[cell.group].add(cell.size, cell.total));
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
