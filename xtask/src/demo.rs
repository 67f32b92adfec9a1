//! The data that `aieval demo` audits.

use ai_core::random::stream;
use anyhow::{Context, Result};
use serde_json::json;

use crate::fixtures::Oracle;
use crate::simulate::{Recipe, Scale};

/// SummEval lists systems M0 to M7 as extractive, and the rest as abstractive.
const LAST_EXTRACTIVE: u32 = 7;

const CREDIT: &str = "\
summeval.csv holds the expert coherence ratings of SummEval, without any article or summary text.
They are the work of its annotators: Fabbri, Kryściński, McCann, Xiong, Socher and Radev (2020),
\"SummEval: Re-evaluating Summarization Evaluation\", https://github.com/Yale-LILY/SummEval.
The figures were taken from the metajudge package, and the documents renumbered. SummEval gives
no annotator ids, so `rater` is a position in each summary's list of three ratings.
";

/// Each file's name and content.
pub fn files() -> Result<Vec<(&'static str, String)>> {
    let source = Oracle::python("summeval").ask(&[json!({})])?.answers.remove(0);
    let ratings: Vec<[String; 3]> = serde_json::from_value(source["ratings"].clone())?;
    let mut documents: Vec<&str> = Vec::new();
    let mut table = String::from("item,document,system,family,rater,score\n");
    for [item, rater, score] in &ratings {
        let (document, system) = item.rsplit_once('_').context("an item id has no system")?;
        if !documents.contains(&document) {
            documents.push(document);
        }
        let number = 1 + documents.iter().position(|known| *known == document).unwrap_or(0);
        let family = if system[1..].parse::<u32>()? <= LAST_EXTRACTIVE {
            "extractive"
        } else {
            "abstractive"
        };
        table += &format!("d{number}-{system},d{number},{system},{family},{rater},{score}\n");
    }
    let notice = source["notice"].as_str().context("no notice")?;
    let licence: String = notice
        .lines()
        .filter_map(|line| line.strip_prefix('>'))
        .map(|line| format!("{}\n", line.trim()))
        .collect();
    let simulated = Recipe::eval([60, 4, 5, 3])
        .scale(Scale::Decimals(1))
        .sample(&mut stream(1, 0))
        .to_csv(None);
    Ok(vec![
        ("summeval.csv", table),
        ("summeval-LICENSE.txt", format!("{CREDIT}\n{licence}")),
        ("simulated.csv", simulated),
    ])
}
