use ai_core::Caveat;
use ai_report::format::{counted, estimate, listed};

use super::{ItemBias, ItemContrast};
use crate::Verdict;
use crate::outcome::{Assess, Fix, Judgement};
use crate::present::Words;
use crate::present::words::{brief, named};

const CHECK: &str = "AI scoring bias";
const MOST_FIXES: usize = 6;
const ITEMS_TO_NAME: usize = 10;

impl Assess for ItemBias {
    fn assess(&self, _: &Words) -> Judgement {
        let contrasts = self.flagged_first();
        let Some(first) = contrasts.first().filter(|first| first.bias.flagged) else {
            let summary =
                "AI scoring was not found to shift any item, or the whole test, for one group.";
            return Judgement::new(Verdict::Good, summary).headed(CHECK, "none found");
        };
        let fixes = contrasts.iter().flat_map(|contrast| contrast.fixes()).take(MOST_FIXES);
        Judgement::new(Verdict::Poor, first.finding())
            .headed(CHECK, "found")
            .with_fixes(fixes.map(|fix| Fix::new(Verdict::Poor, fix)))
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }
}

impl ItemContrast {
    fn flagged_items(&self) -> Vec<&String> {
        self.bias
            .items
            .iter()
            .filter(|(_, item)| item.change.flagged)
            .map(|(name, _)| name)
            .collect()
    }

    fn finding(&self) -> String {
        let Self { scorer, focal, reference, bias } = self;
        let (flagged, mut shifted) = (self.flagged_items().len(), Vec::new());
        if flagged > 0 {
            shifted.push(format!("{flagged} of {}", counted(bias.items.len(), "item")));
        }
        if bias.overall.flagged {
            shifted.push(format!(
                "the whole test, by {} SD",
                estimate(&bias.overall.shift.estimate, brief)
            ));
        }
        format!(
            "For `{focal}` against `{reference}`, scoring by `{scorer}` shifts {}.",
            listed(shifted)
        )
    }

    fn fixes(&self) -> Vec<String> {
        let Self { scorer, focal, reference, bias } = self;
        let mut fixes = Vec::new();
        if bias.overall.flagged {
            fixes.push(format!(
                "Do not compare `{focal}` with `{reference}` on scores by `{scorer}`: the gap differs from \
                 the one that people find."
            ));
        }
        let items = named(self.flagged_items().into_iter().take(ITEMS_TO_NAME));
        if !items.is_empty() {
            fixes.push(format!(
                "Have people score {items}, or retrain `{scorer}` on responses to them from `{focal}`."
            ));
        }
        fixes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assessed;

    fn with(item: bool, overall: bool) -> Judgement {
        assessed("scoring-bias", |found: &mut ItemBias| {
            let bias = &mut found.contrasts[0].bias;
            (bias.items["i0"].change.flagged, bias.overall.flagged) = (item, overall);
            bias.flagged = item || overall;
        })
    }

    #[test]
    fn a_shift_of_one_item_or_of_the_whole_test_is_poor_and_has_its_own_fix() {
        let (item, whole) = (with(true, false), with(false, true));
        assert_eq!((item.verdict, whole.verdict), (Verdict::Poor, Verdict::Poor));
        assert!(
            item.summary.ends_with("shifts 1 of 5 items.")
                && whole.summary.contains("the whole test")
        );
        assert!(item.advises("score `i0`") && !item.advises("Do not compare"));
        assert!(whole.advises("Do not compare") && !whole.advises("Have people"));
    }

    #[test]
    fn no_flag_is_good() {
        let judgement = with(false, false);
        assert!(judgement.verdict == Verdict::Good && judgement.fixes.is_empty());
    }
}
