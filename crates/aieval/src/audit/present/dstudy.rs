use ai_gtheory::{Ceiling, Projection};
use ai_report::format::{coefficient, count, counted, estimate, percent, quantity, value};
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

fn answer(found: &Plan, words: &Words) -> (Tone, String) {
    let study = &found.study;
    let now = study.current.coefficients.get(study.coefficient).value;
    let goal =
        study.target.map(|target| format!("{} {target}", study.coefficient)).unwrap_or_default();
    // A plan rests on point estimates, so it is good news only if the interval agrees.
    let reached = if study.current.coefficients.get(study.coefficient).lower
        >= study.target.map(|target| target - 0.1)
    {
        Tone::Good
    } else {
        Tone::Neutral
    };
    let described = |design: &Projection| {
        format!("{}, for {}", words.sizes(&design.sizes), outcome_of(found, design))
    };
    match (&study.best, &study.ceiling) {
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
                "The current design falls short of {goal}. The cheapest that reaches it is {}.",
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
                format!("{lead} {}, expect {}.", words.sizes(&top.sizes), outcome_of(found, top)),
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
    let named: Vec<(&str, &Projection)> =
        [("current", &study.current)].into_iter().chain(best.map(|best| ("best", best))).collect();
    let others = study
        .projections
        .iter()
        .filter(|design| named.iter().all(|(_, known)| known.sizes != design.sizes));
    let rows: Vec<_> = named.iter().copied().chain(others.map(|design| ("", design))).collect();
    let row = |(name, design): (&str, &Projection)| {
        let all = &design.coefficients;
        let mut cells: Vec<String> = [name.to_owned()]
            .into_iter()
            .chain(design.sizes.values().map(|&size| count(size as usize)))
            .collect();
        cells.extend([
            price(found, design.cost),
            estimate(&all.g, brief),
            estimate(&all.phi, brief),
        ]);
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
    let now = study.current.coefficients.get(name);
    let mut fixes = Vec::new();
    if let Some(facet) = study.ceiling.as_ref().and_then(|ceiling| ceiling.facet.as_ref()) {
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
                words.sizes(&best.sizes),
                outcome_of(found, best)
            ),
        ));
    }
    if words.plans && !fixes.is_empty() {
        return fixes;
    }
    // An audit keeps the models as they are, and leaves the next buy to `dstudy`.
    let open: Vec<_> = study
        .marginals
        .iter()
        .filter(|marginal| !words.plans || words.role(&marginal.facet) != Some(Role::Model))
        .collect();
    if let Some(buy) = open.first().filter(|buy| buy.gain > 0.0 && open.len() > 1 && !words.plans) {
        let extra = if found.priced {
            price(found, buy.cost)
        } else {
            counted(buy.cost.round() as usize, "more score")
        };
        let fix = format!(
            "The best next buy for measuring {many} is another {}: it adds {} to {name} for {extra}.",
            words.one(&buy.facet),
            quantity(buy.gain)
        );
        fixes.push((Tone::Neutral, fix));
    }
    let wasted = open.iter().filter(|marginal| {
        marginal.saving >= WASTED_SHARE * study.current.cost
            && marginal.saving > 0.0
            && now.value > Some(0.1)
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
