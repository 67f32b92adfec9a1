use ai_gtheory::{Coefficient, Component, Facet, FacetKind, TermRole};
use ai_report::format::{
    coefficient, count, estimate, fixed, interval, listed, percent, quantity, value,
};
use ai_report::{Section, Table, Tone};

use super::Presented;
use super::words::{Standing, Words, brief, capitalised};
use crate::{Role, Variance};

const DEPENDABLE: f64 = 0.8;
const TENTATIVE: f64 = 0.7;
const MOST_COMPONENTS: usize = 10;
const MOST_MODELS: usize = 10;

pub(super) fn present<'a>(found: &'a Variance, words: &Words) -> Presented<'a> {
    let (one, many) = (words.one(&found.object), words.many(&found.object));
    let ranks_models = found.object_role == Some(Role::Model);
    let main = if ranks_models { Coefficient::G } else { Coefficient::Phi };
    let result = found.study.coefficients.get(main);
    let standing = Standing::of(result, DEPENDABLE, TENTATIVE);
    let subject = if ranks_models {
        format!("The ranking of {many}")
    } else {
        format!("Each {one}'s mean score")
    };
    let figure = format!("{main} is {}", estimate(result, brief));
    let mut answer = match standing {
        Standing::Reliable => format!("{subject} is dependable: {figure}."),
        Standing::Unproven => {
            format!("{subject} looks dependable, but this data cannot prove it: {figure}.")
        }
        Standing::Tentative => {
            format!("{subject} is good for rough use only: {figure}, and 0.8 is the usual bar.")
        }
        Standing::Unreliable => {
            format!("{subject} is too noisy to rely on: {figure}, and 0.8 is the usual bar.")
        }
        Standing::Undefined => format!(
            "Dependability cannot be measured: {}.",
            result.undefined.as_deref().unwrap_or_default()
        ),
    };
    let worst = largest_error(found, main);
    if let Some((name, component)) = worst {
        answer +=
            &format!(" The largest source of error is {}.", meaning(name, component, found, words));
    }
    // On a plain leaderboard the cases are the instrument, and nobody relies on one case's mean.
    let mut varying = found
        .study
        .model
        .facets()
        .iter()
        .filter(|facet| facet.kind == FacetKind::Random)
        .peekable();
    let aside = words.plans
        && varying.peek().is_some()
        && varying.all(|facet| words.role(&facet.name) == Some(Role::Model));
    let tone = match (found.study.converged, aside) {
        (false, _) => Tone::Bad,
        (true, true) => Tone::Neutral,
        (true, false) => standing.tone(),
    };
    if !found.study.converged {
        answer = format!("The fit did not converge, so do not rely on these figures. {answer}");
    }
    let body = Section::new("")
        .table(components(found, words))
        .table(coefficients(found, words))
        .paragraph(basis(found, words));
    Presented {
        question: format!("Where does the variance come from, when measuring {many}?"),
        tone,
        answer,
        headline: Some((
            if ranks_models {
                format!("Ranking of {many}")
            } else {
                format!("Mean score of each {one}")
            },
            format!("{main} {}", estimate(result, brief)),
        )),
        body: if ranks_models { body.table(leaderboard(found, words)) } else { body },
        fixes: if aside {
            Vec::new()
        } else {
            fixes(found, standing, worst.map(|(_, component)| component), words)
        },
        caveats: &found.study.caveats,
    }
}

fn largest_error(found: &Variance, main: Coefficient) -> Option<(&String, &Component)> {
    let counts = |component: &Component| {
        component.error_share > Some(0.0)
            && (main == Coefficient::Phi || component.role == TermRole::RelativeError)
    };
    let errors = found.study.components.iter().filter(|(_, component)| counts(component));
    errors.max_by(|a, b| a.1.error_share.unwrap_or(0.0).total_cmp(&b.1.error_share.unwrap_or(0.0)))
}

/// A component's factors, without those that another of them is nested in.
fn innermost<'a>(component: &'a Component, found: &Variance) -> Vec<&'a String> {
    let facets = found.study.model.facets();
    let holds = |outer: &String, inner: &String| {
        let of_object =
            |facet: &&Facet| matches!(facet.kind, FacetKind::Grouping | FacetKind::OnePerObject);
        (*inner == found.object
            && facets.iter().filter(of_object).any(|facet| facet.name == *outer))
            || facets.iter().any(|facet| facet.name == *inner && facet.nested_in.contains(outer))
    };
    let mut factors: Vec<&String> = component
        .factors
        .iter()
        .filter(|outer| !component.factors.iter().any(|inner| holds(outer, inner)))
        .collect();
    // The object first, then what has most levels: it is cases that judges rank, not the reverse.
    factors.sort_by_key(|name| {
        std::cmp::Reverse(
            facets
                .iter()
                .find(|facet| facet.name == **name)
                .map_or(usize::MAX, |facet| facet.levels),
        )
    });
    factors
}

/// A component as a noun phrase.
fn meaning(name: &str, component: &Component, found: &Variance, words: &Words) -> String {
    match innermost(component, found)[..] {
        _ if name == "residual" => "noise in single scores".into(),
        [only] if component.role == TermRole::Universe => {
            format!("real differences between {}", words.many(only))
        }
        [only] => format!("some {} scoring higher", words.many(only)),
        [first, second] => {
            format!("{} ranked differently by {}", words.many(first), words.one(second))
        }
        ref several => {
            format!("quirks of one {}", listed(several.iter().map(|factor| words.one(factor))))
        }
    }
}

fn components(found: &Variance, words: &Words) -> Table {
    let mut components: Vec<_> = found.study.components.iter().collect();
    components.sort_by(|a, b| b.1.share.unwrap_or(0.0).total_cmp(&a.1.share.unwrap_or(0.0)));
    let row = |(name, component): (&String, &Component)| {
        let share = component.share.map_or(String::new(), percent);
        [
            name.clone(),
            share,
            value(&component.variance, quantity),
            interval(&component.variance, quantity),
            meaning(name, component, found, words),
        ]
    };
    let table = Table::new(["Source"])
        .numeric("Share")
        .numeric("Variance")
        .numeric(&words.interval)
        .text("Meaning");
    table.first_rows(components.into_iter().map(row), MOST_COMPONENTS, "sources")
}

fn coefficients(found: &Variance, words: &Words) -> Table {
    let (all, one, many) =
        (&found.study.coefficients, words.one(&found.object), words.many(&found.object));
    let row = |name: &str, estimate, style: fn(f64) -> String, meaning: String| {
        [name.into(), value(estimate, style), interval(estimate, style), meaning]
    };
    let mut table =
        Table::new(["Measure"]).numeric("Value").numeric(&words.interval).text("Meaning");
    table = table.row(row(
        "G",
        &all.g,
        coefficient,
        format!("reliability of ranking {many}; 1 is perfect"),
    ));
    table = table.row(row(
        "Phi",
        &all.phi,
        coefficient,
        "reliability of a score against a fixed bar".into(),
    ));
    if let Some((estimate, cutpoint)) = all.phi_lambda.as_ref().zip(found.cutpoint) {
        table = table.row(row(
            "Phi(λ)",
            estimate,
            coefficient,
            format!("reliability of passing or failing at {cutpoint}"),
        ));
    }
    table = table.row(row(
        "Standard error",
        &all.absolute_sem,
        quantity,
        format!("typical error in one {one}'s mean score"),
    ));
    if found.object_role == Some(Role::Model) {
        table = table.row(row(
            "Detectable gap",
            &all.detectable_difference,
            quantity,
            format!("least gap between {many} found 4 times in 5"),
        ));
    }
    table
}

fn basis(found: &Variance, words: &Words) -> String {
    let study = &found.study;
    let size = |facet: &Facet| match facet.kind {
        FacetKind::Fixed => {
            words.size(facet.default_size as f64, &facet.name, &facet.nested_in) + " (fixed)"
        }
        _ => words.size(facet.size, &facet.name, &facet.nested_in),
    };
    let varying = study.model.facets().iter().filter(|facet| {
        matches!(facet.kind, FacetKind::Random | FacetKind::Fixed | FacetKind::Confounded)
    });
    format!(
        "From {} scores of {}, each averaged over {}{}.",
        count(study.observations),
        words.count(study.model.objects() as u64, &found.object),
        listed(varying.map(size)),
        if study.balanced {
            ""
        } else {
            ", in effect, once gaps and unequal groups are allowed for"
        }
    )
}

fn leaderboard(found: &Variance, words: &Words) -> Table {
    let mut scores: Vec<_> = found.scores.iter().collect();
    scores.sort_by(|a, b| b.score.shrunken.total_cmp(&a.score.shrunken));
    let range = scores[0].score.shrunken - scores[scores.len() - 1].score.shrunken;
    let decimals =
        if range > 0.0 { (2.0 - range.log10().floor()).clamp(0.0, 12.0) as usize } else { 3 };
    let rows = scores.into_iter().map(|entry| {
        [
            entry.object.clone(),
            fixed(entry.score.observed, decimals),
            fixed(entry.score.shrunken, decimals),
        ]
    });
    let table = Table::new([capitalised(&words.one(&found.object))])
        .numeric("Mean")
        .numeric("Allowing for error");
    table.first_rows(rows, MOST_MODELS, &words.many(&found.object))
}

/// The facet whose variance could add most to the error, unless the objects are fewer still.
fn most_doubtful(found: &Variance) -> Option<&Facet> {
    let model = &found.study.model;
    let doubt = |facet: &Facet| {
        let counts = |component: &&Component| {
            let others =
                innermost(component, found).into_iter().filter(|name| **name != found.object);
            others.eq([&facet.name])
                && (found.object_role != Some(Role::Model)
                    || component.role == TermRole::RelativeError)
        };
        let room =
            found.study.components.values().filter(counts).filter_map(|component| {
                Some(component.variance.upper? - component.variance.value?)
            });
        room.sum::<f64>() / facet.size
    };
    let random = model.facets().iter().filter(|facet| facet.kind == FacetKind::Random);
    random
        .max_by(|a, b| doubt(a).total_cmp(&doubt(b)))
        .filter(|facet| facet.levels < model.objects())
}

fn fixes(
    found: &Variance,
    standing: Standing,
    worst: Option<&Component>,
    words: &Words,
) -> Vec<(Tone, String)> {
    let (study, many) = (&found.study, words.many(&found.object));
    let random = || study.model.facets().iter().filter(|facet| facet.kind == FacetKind::Random);
    let mut fixes = Vec::new();
    match standing {
        Standing::Reliable => {}
        Standing::Undefined => fixes.push((
            standing.tone(),
            format!("Add {many} that differ in quality, so that there is something to measure."),
        )),
        Standing::Unproven => {
            let doubtful = most_doubtful(found)
                .map_or((study.model.objects(), &found.object), |facet| {
                    (facet.levels, &facet.name)
                });
            let few = capitalised(&words.count(doubtful.0 as u64, doubtful.1));
            fixes.push((standing.tone(), format!("{few} say little about how much others would differ. Try more, to narrow the interval for {many}.")));
        }
        _ if study.coefficients.universe_variance.value == Some(0.0) => {
            fixes.push((
                standing.tone(),
                format!(
                    "The {many} differ no more than chance here. Do not rank them on this data."
                ),
            ));
        }
        _ => {
            let involved = random().filter(|facet| {
                worst.is_some_and(|worst| worst.factors.contains(&facet.name))
                    && words.role(&facet.name) != Some(Role::Model)
            });
            let involved: Vec<String> = involved.map(|facet| words.many(&facet.name)).collect();
            if !involved.is_empty() && !words.plans {
                fixes.push((
                    standing.tone(),
                    format!(
                        "Average over more {}. `aieval dstudy` finds how many are enough.",
                        involved.join(" or ")
                    ),
                ));
            }
        }
    }
    let typical = study.observations / study.model.objects();
    let thin: Vec<String> = found
        .scores
        .iter()
        .filter(|entry| 4 * entry.score.observations < typical)
        .take(5)
        .map(|entry| format!("`{}`", entry.object))
        .collect();
    if !thin.is_empty() && standing != Standing::Reliable {
        fixes.push((standing.tone(), format!("Some {many} have far fewer scores than the rest, such as {}. Fill in their gaps, or leave them out.", listed(thin))));
    }
    if let Some(gap) = study
        .coefficients
        .detectable_difference
        .value
        .filter(|&gap| gap > 0.0 && found.object_role == Some(Role::Model))
    {
        fixes.push((
            Tone::Neutral,
            format!("Expect to miss real gaps between {many} that are under {}.", quantity(gap)),
        ));
    }
    fixes
}
