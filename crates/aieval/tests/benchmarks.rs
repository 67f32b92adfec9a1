//! Benchmark health and gates, from the text of a file.

mod common;

use aieval::prelude::*;
use aieval::{Demo, Gate};
use common::{assert_refused, attempt, report};

const HEALTHY: &str = Demo::ALL[2].files[0].1;
const BROKEN: &str = Demo::ALL[3].files[0].1;

#[test]
fn the_demos_show_the_contrast_in_any_order_of_rows() {
    let [healthy, broken] =
        [HEALTHY, BROKEN].map(|text| report(Command::Health, text, &[])["results"][0].take());
    assert_eq!((&healthy["grade"], &broken["grade"]), (&"A".into(), &"F".into()));
    assert_eq!((&healthy["leaked_items"], &broken["leaked_items"]), (&0.into(), &10.into()));
    let reversed = BROKEN.lines().rev().collect::<Vec<_>>().join("\n");
    assert_eq!(report(Command::Health, &reversed, &[])["results"][0], broken);
}

#[test]
fn an_object_of_scores_serves_every_command() {
    let text = r#"{"id":1,"system_scores":{"a":1,"b.5":0}}
{"id":2,"system_scores":{"a":1,"b.5":1}}
{"id":3,"system_scores":{"a":0,"b.5":0}}"#;
    let long = "id,model,score\n1,a,1\n1,b.5,0\n2,a,1\n2,b.5,1\n3,a,0\n3,b.5,0";
    for command in [Command::Health, Command::GStudy] {
        assert_eq!(report(command, text, &[])["results"], report(command, long, &[])["results"]);
    }
    assert_refused(Command::Health, &text.replace(":3", ":1"), &[], &["line 3", "line 1"]);
}

#[test]
fn flags_are_safe_in_a_spreadsheet() {
    let table = attempt(Command::Health, "id,text\n=1+1,same words\n\"b\"\"\",Same words!", &[])
        .unwrap()
        .items_csv()
        .unwrap();
    assert!(table.contains("\n\"b\"\"\",,,\"'=1+1\",duplicate,"), "{table}");
}

#[test]
fn a_gate_passes_only_on_a_defined_value() {
    let outcome = attempt(Command::Health, "id,text\na,one\nb,one\nc,two\nd,three", &[]).unwrap();
    let failures = |gate: &str| {
        gate.parse::<Gate>().and_then(|gate| gate.failures(&outcome)).map(|found| found.len())
    };
    for gate in [
        "score>=0.75",
        "health.duplicate_items == 1",
        "grade!=f",
        "dimensions.redundancy.score<0.8",
    ] {
        assert_eq!(failures(gate).unwrap(), 0, "{gate}");
    }
    for gate in
        ["score>0.75", "leaked_items<=0", "leaked_items!=1", "dimensions.redundancy.score.lower>0"]
    {
        assert_eq!(failures(gate).unwrap(), 1, "{gate}");
    }
    assert!(
        failures("duplicate_item<1")
            .unwrap_err()
            .to_string()
            .contains("did you mean `duplicate_items`")
    );
    assert!(failures("score").is_err() && failures("grade>=B").is_err());
}

#[test]
fn text_alone_does_not_clear_a_benchmark() {
    let shown = |text| attempt(Command::Health, text, &[]).unwrap().document().to_text(100);
    assert!(shown("id,text\na,one\nb,two").contains("CAUTION") && shown(HEALTHY).contains("GOOD"));
}

#[test]
fn a_label_typed_another_way_is_the_same_label() {
    let clean = "id,text,topic\n1,a,café\n2,b,café\n3,c,café\n4,d,tea";
    for spelling in ["Café", "cafe\u{301}", "café.", "ｃａｆé"] {
        let results = |text: &str| report(Command::Health, text, &[])["results"].take();
        assert_eq!(results(&clean.replacen("café", spelling, 1)), results(clean));
    }
}
