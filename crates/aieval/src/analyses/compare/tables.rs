use ai_benchmark::Comparison;

use crate::DataTable;
use crate::outcome::{TableOf, Tabulate};

impl Tabulate for Comparison {
    fn tables(&self) -> Vec<DataTable> {
        let models = TableOf::new("models", &self.models)
            .text("model", |(name, _)| name)
            .estimate("mean", |(_, model)| &model.mean)
            .count("cases", |(_, model)| model.cases)
            .count("rank", |(_, model)| model.rank)
            .count("best_rank", |(_, model)| model.best_rank)
            .count("worst_rank", |(_, model)| model.worst_rank);
        let pairs = TableOf::new("pairs", &self.pairs)
            .text("a", |pair| &pair.a)
            .text("b", |pair| &pair.b)
            .count("cases", |pair| pair.cases)
            .estimate("difference", |pair| &pair.difference)
            .text("test", |pair| pair.test)
            .number("p", |pair| pair.p)
            .number("p_adjusted", |pair| pair.p_adjusted)
            .flag("significant", |pair| pair.significant);
        let ks = self
            .models
            .iter()
            .flat_map(|(name, model)| model.pass_at_k.keys().map(move |k| (name, model, k)));
        let passes = TableOf::new("passes", ks)
            .text("model", |(name, ..)| name)
            .count("k", |(.., &k)| k as usize)
            .estimate("pass_at_k", |(_, model, k)| model.pass_at_k.get(k))
            .estimate("pass_all_k", |(_, model, k)| model.pass_all_k.get(k));
        let candidates = TableOf::new("candidates", &self.candidates)
            .text("model", |(name, _)| name)
            .word("verdict", |(_, candidate)| candidate.verdict)
            .estimate("change", |(_, candidate)| &candidate.change)
            .count("cases", |(_, candidate)| candidate.cases)
            .number("missing", |(_, candidate)| candidate.missing)
            .count("worse", |(_, candidate)| candidate.worse)
            .count("better", |(_, candidate)| candidate.better);
        let mut flips = Vec::new();
        for (name, candidate) in &self.candidates {
            flips.extend(
                candidate.worsened.iter().chain(&candidate.improved).map(|flip| (name, flip)),
            );
        }
        let flips = TableOf::new("changed_cases", flips)
            .text("model", |(name, _)| name)
            .text("case", |(_, flip)| &flip.case)
            .number("before", |(_, flip)| flip.before)
            .number("after", |(_, flip)| flip.after);
        vec![models.finish(), pairs.finish(), passes.finish(), candidates.finish(), flips.finish()]
    }
}
