//! The column that most likely has a role which no header names.

use super::meaning::{has_any, words_of};
use crate::Role;

/// A header with one of these is about another column.
const ASIDES: [&str; 8] =
    ["text", "explanation", "reason", "reasoning", "rationale", "comment", "valid", "ids"];
/// With more headers that fit equally, each is likelier one model's or one rater's.
const MOST_RIVALS: usize = 2;

/// Words that hint at a role, besides its own headers, the surest first.
fn hints(role: Role) -> &'static [&'static str] {
    match role {
        Role::Case => {
            &["hitid", "question", "example", "instance", "task", "doc", "idx", "index", "uid"]
        }
        Role::Score => &[
            "scores",
            "ratings",
            "grade",
            "accuracy",
            "acc",
            "passed",
            "pass",
            "success",
            "resolved",
            "label",
            "verdict",
            "result",
            "value",
            "annotation",
            "answer",
            "match",
        ],
        Role::Rater => &[
            "reviewer",
            "grader",
            "evaluator",
            "labeler",
            "labeller",
            "assessor",
            "user",
            "respondent",
        ],
        Role::Model => &["agent", "checkpoint", "provider", "variant", "version", "engine"],
        Role::Run => &["attempt", "repetition", "rep", "iteration"],
        Role::Group => {
            &["gender", "sex", "race", "ethnicity", "language", "dialect", "age", "family"]
        }
        Role::Outcome => &["true", "truth", "gold", "actual", "reference", "target"],
        Role::Confidence => &["conf", "proba", "certainty"],
        Role::Predicted => &["pred", "guess"],
        _ => &[],
    }
}

/// The header with the surest word for the first role that has any. Of equals, it is the shortest.
pub(super) fn likeliest<'a>(roles: &[Role], headers: &[&'a str]) -> Option<(Role, &'a str)> {
    let for_role = |&role: &Role| {
        let known: Vec<&str> = role.headers().iter().chain(hints(role)).copied().collect();
        let rank = |header: &str| {
            // `WorkerId` is no case for its `Id`, which says least of all.
            let place = |word: &String| {
                known.iter().position(|known| known == word).map(|place| (word == "id", place))
            };
            words_of(header).iter().filter_map(place).min()
        };
        let headers = headers.iter().filter(|header| !has_any(header, &ASIDES));
        let ranked: Vec<_> =
            headers.filter_map(|&header| Some((rank(header)?, header.len(), header))).collect();
        let &(best, _, header) = ranked.iter().min()?;
        let rivals = ranked.iter().filter(|(rank, ..)| *rank == best).count();
        (rivals <= MOST_RIVALS).then_some((role, header))
    };
    roles.iter().find_map(for_role)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_suggested_by_its_words() {
        let headers = ["WorkerId", "HITId", "Title", "overall_score", "score_explanation"];
        let guess = |role| likeliest(&[role], &headers).map(|(_, header)| header);
        assert_eq!(guess(Role::Rater), Some("WorkerId"));
        assert_eq!(guess(Role::Case), Some("HITId"));
        assert_eq!(guess(Role::Score), Some("overall_score"));
        assert_eq!(guess(Role::Model), None);
    }
}
