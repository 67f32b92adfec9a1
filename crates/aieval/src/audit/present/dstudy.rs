use ai_core::Estimate;
use ai_gtheory::{Ceiling, Coefficients, Marginal, Projection};
use ai_report::format::{coefficient, count, counted, estimate, listed, percent, quantity, value};
use ai_report::{Section, Table, Tone};

use super::Presented;
use super::words::{Words, brief, capitalised};
use crate::{Plan, Role};

const MOST_DESIGNS: usize = 60;
/// A facet is called wasted if this share of the cost can go at almost no loss.
const WASTED_SHARE: f64 = 0.2;

pub(super) fn present<'a>(found: &'a Plan, words: &Words) -> Presented<'a> {
    let (tone, answer) = answer(found, words);
    Presented {
        question: format!(
            "How much data is enough to measure {}?",
            words.many(&found.study.object)
        ),
        tone,
        answer,
        headline: None,
        body: Section::new("").table(designs(found, words)).paragraph(legend(found, words)),
        fixes: fixes(found, tone, words),
        caveats: &found.study.caveats,
    }
}

fn price(found: &Plan, cost: f64) -> String {
    match cost {
        whole if whole.fract() == 0.0 && whole < 1e15 => count(whole as usize),
        _ if found.priced && cost >= 1.0 => format!("{cost:.2}"),
        _ => quantity(cost),
    }
}

fn outcome_of(found: &Plan, design: &Projection) -> String {
    format!(
        "{} {}",
        found.study.coefficient,
        estimate(design.coefficients.get(found.study.coefficient), brief)
    )
}

/// The coefficient of the data in hand, gaps and all.
fn as_it_stands(found: &Plan) -> &Estimate {
    found
        .study
        .collected
        .as_ref()
        .unwrap_or(&found.study.current.coefficients)
        .get(found.study.coefficient)
}

fn sizes(found: &Plan, design: &Projection, words: &Words) -> String {
    listed(design.sizes.iter().map(|(facet, &size)| {
        words.size(size as f64, facet, found.nested_in.get(facet).map_or(&[], Vec::as_slice))
    }))
}

fn answer(found: &Plan, words: &Words) -> (Tone, String) {
    let study = &found.study;
    let now = as_it_stands(found).value;
    let goal =
        study.target.map(|target| format!("{} {target}", study.coefficient)).unwrap_or_default();
    // A plan rests on point estimates, so it is good news only if the interval agrees.
    let reached = if as_it_stands(found).lower >= study.target.map(|target| target - 0.1) {
        Tone::Good
    } else {
        Tone::Neutral
    };
    let described = |design: &Projection| {
        format!("{}, for {}", sizes(found, design, words), outcome_of(found, design))
    };
    match (&study.best, &study.ceiling) {
        _ if now.is_none() => {
            (Tone::Caution, "There is nothing to plan for, since the scores do not vary.".into())
        }
        _ if study.current.sizes.is_empty() => {
            (Tone::Caution, "No facet of this design can be projected to another size.".into())
        }
        (Some(best), Some(ceiling)) if ceiling.budget => (
            Tone::Caution,
            format!(
                "The budget is too small for {goal}. The best that it buys is {}.",
                described(best)
            ),
        ),
        (_, Some(ceiling)) if ceiling.facet.is_some() && ceiling.facet == found.held => {
            let models = words.many(found.held.as_deref().unwrap_or_default());
            (
                Tone::Neutral,
                format!(
                    "With the {models} held as they are, {} cannot pass {}.",
                    study.coefficient,
                    brief(ceiling.value)
                ),
            )
        }
        (_, Some(ceiling)) => {
            (Tone::Bad, format!("{goal} is out of reach: {}.", obstacle(found, ceiling, words)))
        }
        (Some(best), None) if study.target.is_none() => {
            (Tone::Neutral, format!("The best design within the budget is {}.", described(best)))
        }
        (Some(best), None) if now >= study.target && best.sizes == study.current.sizes => (
            reached,
            format!("The current design is the cheapest that reaches {goal}: {}.", described(best)),
        ),
        (Some(best), None) if now >= study.target => (
            reached,
            format!(
                "The current design reaches {goal}. The cheapest that does is {}.",
                described(best)
            ),
        ),
        (Some(best), None) => (
            Tone::Caution,
            format!(
                "The data in hand falls short of {goal}. The cheapest complete design that reaches it is {}.",
                described(best)
            ),
        ),
        (None, None) => {
            let strength = |design: &&Projection| {
                design.coefficients.get(study.coefficient).value.unwrap_or(0.0)
            };
            let top = study
                .projections
                .iter()
                .rev()
                .max_by(|a, b| strength(a).total_cmp(&strength(b)))
                .unwrap_or(&study.current);
            let lead = if study.projections.len() > 1 { "At best, with" } else { "With" };
            (
                Tone::Neutral,
                format!("{lead} {}, expect {}.", sizes(found, top, words), outcome_of(found, top)),
            )
        }
    }
}

fn obstacle(found: &Plan, ceiling: &Ceiling, words: &Words) -> String {
    let most = format!("the ceiling is {}", coefficient(ceiling.value));
    match &ceiling.facet {
        Some(facet) => format!("{most}, set by the number of {}", words.many(facet)),
        None if ceiling.value == 0.0 => format!(
            "{most}, since the {} show no real differences",
            words.many(&found.study.object)
        ),
        None => format!("{most} at any feasible size"),
    }
}

fn designs(found: &Plan, words: &Words) -> Table {
    let study = &found.study;
    let models = found.object_role == Some(Role::Model);
    let mut table = study
        .current
        .sizes
        .keys()
        .fold(Table::new(["Design"]), |table, facet| table.numeric(facet));
    table = table.numeric("Cost").text(format!("G ({})", words.interval)).text("Phi");
    table = if found.cutpoint.is_some() { table.numeric("Phi(λ)") } else { table };
    table = if models { table.numeric("Gap") } else { table };

    let best = study.best.iter().filter(|best| best.sizes != study.current.sizes);
    let current = if study.collected.is_some() { "no gaps" } else { "current" };
    let named: Vec<(&str, &Projection)> =
        [(current, &study.current)].into_iter().chain(best.map(|best| ("best", best))).collect();
    let others = study
        .projections
        .iter()
        .filter(|design| named.iter().all(|(_, known)| known.sizes != design.sizes));
    let designs = named
        .iter()
        .copied()
        .chain(others.map(|design| ("", design)))
        .map(|(name, design)| (name, Some(design), &design.coefficients));
    let rows: Vec<_> = study
        .collected
        .iter()
        .map(|collected| ("in hand", None, collected))
        .chain(designs)
        .collect();
    let row = |(name, design, all): (&str, Option<&Projection>, &Coefficients)| {
        let mut cells = vec![name.to_owned()];
        cells.extend(design.iter().flat_map(|design| {
            design
                .sizes
                .values()
                .map(|&size| count(size as usize))
                .chain([price(found, design.cost)])
        }));
        cells.resize(study.current.sizes.len() + 2, String::new());
        cells.extend([estimate(&all.g, brief), estimate(&all.phi, brief)]);
        cells.extend(all.phi_lambda.iter().map(|index| value(index, brief)));
        cells.extend(models.then(|| value(&all.detectable_difference, quantity)));
        cells
    };
    table.first_rows(rows.into_iter().map(row), MOST_DESIGNS, "designs")
}

fn legend(found: &Plan, words: &Words) -> String {
    let (object, many) =
        (words.count(found.objects_costed, &found.study.object), words.many(&found.study.object));
    let mut text = if found.priced {
        format!("Cost is for {object}.")
    } else {
        format!("Cost is the number of scores for {object}.")
    };
    if !words.plans {
        text += &format!(
            " G is the reliability of ranking {many}, and Phi of a score against a fixed bar."
        );
    }
    if found.object_role == Some(Role::Model) {
        text += &format!(
            " Gap is the least difference between two {many} that the design detects 4 times in 5."
        );
    }
    text
}

fn fixes(found: &Plan, tone: Tone, words: &Words) -> Vec<(Tone, String)> {
    let study = &found.study;
    let (name, many) = (study.coefficient, words.many(&study.object));
    let now = as_it_stands(found);
    let mut fixes = Vec::new();
    if let Some(facet) = study
        .ceiling
        .as_ref()
        .and_then(|ceiling| ceiling.facet.as_ref())
        .filter(|facet| found.held.as_ref() != Some(facet))
    {
        fixes.push((
            tone,
            format!(
                "Allow more {} for each {}, or lower the target.",
                words.many(facet),
                words.one(&study.object)
            ),
        ));
    }
    let short = study.target.is_some_and(|target| now.value < Some(target));
    if let Some(best) = study.best.as_ref().filter(|_| short && study.ceiling.is_none()) {
        let cost =
            format!("{} against {} now", price(found, best.cost), price(found, study.current.cost));
        let tone = if now.value < Some(0.7) { Tone::Bad } else { tone };
        fixes.push((
            tone,
            format!(
                "To measure {many} dependably, use {}. That gives {}, at a cost of {cost}.",
                sizes(found, best, words),
                outcome_of(found, best)
            ),
        ));
    }
    if let Some(best) = study.best.as_ref().filter(|_| study.budget.is_some() && fixes.is_empty()) {
        fixes.push((
            tone,
            format!(
                "Within the budget, use {}, at a cost of {}.",
                sizes(found, best, words),
                price(found, best.cost)
            ),
        ));
    }
    if words.plans && !fixes.is_empty() {
        return fixes;
    }
    // An audit leaves the next buy to `dstudy`.
    let mut buys = study
        .marginals
        .iter()
        .filter(|marginal| marginal.allowed && marginal.gain > 0.0 && marginal.cost > 0.0);
    if let Some(buy) = buys.next().filter(|_| study.marginals.len() > 1 && !words.plans) {
        let extra = if found.priced {
            price(found, buy.cost)
        } else {
            counted(buy.cost.round() as usize, "more score")
        };
        let fix = format!(
            "From the current design, the best next buy is another {}: it adds {} to {name} for {extra}.",
            words.one(&buy.facet),
            quantity(buy.gain)
        );
        fixes.push((Tone::Neutral, fix));
    }
    // Cutting is unsafe while the interval is wide, and absurd where the plan wants more.
    let planned = |marginal: &&Marginal| {
        study.best.as_ref().is_some_and(|best| best.sizes[&marginal.facet] > marginal.enough)
    };
    let safe = !words.plans || now.lower >= Some(0.7);
    let wasted = study
        .marginals
        .iter()
        .filter(|marginal| !planned(marginal) && safe && now.value > Some(0.1));
    let wasted = wasted.filter(|marginal| {
        marginal.saving >= WASTED_SHARE * study.current.cost && marginal.saving > 0.0
    });
    if let Some(spare) = wasted.max_by(|a, b| a.saving.total_cmp(&b.saving)) {
        let fix = format!(
            "{} are being wasted when measuring {many}: {} instead of {} would save {} of the cost and lose under 0.01 of {name}.",
            capitalised(&words.many(&spare.facet)),
            count(spare.enough as usize),
            count(study.current.sizes[&spare.facet] as usize),
            percent(spare.saving / study.current.cost)
        );
        fixes.push((Tone::Neutral, fix));
    }
    fixes
}
