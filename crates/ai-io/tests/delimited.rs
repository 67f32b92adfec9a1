//! Delimited text that is not quite a bare table, and sound files that look like it.

mod shown;

use ai_io::TextFile;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shown::{cells, open, reads, refuses};

#[test]
fn a_stray_quote_is_text_where_the_lines_are_whole_rows() {
    let text = "case,score,output\nq1,1,\"cut off\nq2,0,fine\nq3,0,he said \"no\" twice\n";
    let wanted = "case|score|output/q1|1|\"cut off/q2|0|fine/q3|0|he said \"no\" twice";
    for text in [text.to_owned(), text.replace(',', "\t"), text.replace('\n', "\r\n")] {
        reads(text, wanted, Some("first on line 2"));
    }
    reads("case\toutput\na\t\"Hi\" she said\n", "case|output/a|\"Hi\" she said", Some("quotes"));
    reads("case\toutput\na\t\"Hi\nb\tno\n", "case|output/a|\"Hi/b|no", Some("quotes"));
}

#[test]
fn quotes_that_may_swallow_rows_are_refused() {
    let opens = "line 2: a quote opens";
    refuses("case\tscore\toutput\n1\t1\t\"cut\n2\t0\tfine\n3\t0\tit is 5\"\n", opens);
    refuses("case,score,output\nq1,1,\"cut\nq2,0,ok\nq3,0,5\"\nq4,1,\"a, b\"\n", opens);
    refuses("case,score,output\nq1,1,\"cut\nq2,0,ok\nq3,0,\"a, b\"\n", opens);
    refuses("case\tscore\toutput\nq1\t1\t\"The file is cut sh", opens);
}

#[test]
fn quoted_text_with_lines_and_tables_is_one_value() {
    let outputs = [
        "Here:\nname,age,city\nAda,30,Rome\nBo,25,Oslo",
        "Well\nfirst, second, third\nred, green, blue",
        "Here:\nname\tage\tcity\nAda\t30\tRome",
        "def f():\n\t\treturn \"x\"",
        "One.\n\nTwo.",
    ];
    for (output, mark) in outputs.iter().flat_map(|output| [(output, ","), (output, "\t")]) {
        let quoted = output.replace('"', "\"\"");
        let text = format!("case{mark}score{mark}output\nq1{mark}1{mark}\"{quoted}\"\n");
        reads(text, &format!("case|score|output/q1|1|{output}"), None);
    }
}

#[test]
fn outputs_that_look_like_rows_are_values_where_the_writer_plainly_quotes() {
    let (row, read) = ("q,1,\"Ages:\nAda,30,x\"\n", "/q|1|Ages:\nAda,30,x");
    let header = "case,score,output\n";
    reads(
        header.to_owned() + &row.repeat(3),
        &format!("case|score|output{}", read.repeat(3)),
        None,
    );
    reads(
        format!("{header}{row}r,0,\"a, b\"\n"),
        &format!("case|score|output{read}/r|0|a, b"),
        None,
    );
}

#[test]
fn broken_utf8_is_refused_at_its_line() {
    let bytes = ["case,output\n题目1,答案\n题目2,答".as_bytes(), b"\xe6\xa1\n"].concat();
    refuses(bytes, "line 3: a character here is cut short or is not UTF-8");
}

#[test]
fn legacy_encodings_read_however_late_they_show() {
    let texts = [
        (encoding_rs::WINDOWS_1252, "a,Prüfer\n"),
        (encoding_rs::WINDOWS_1252, "a,José"),
        (encoding_rs::SHIFT_JIS, "a,この答えは正しいと思います\n"),
        (encoding_rs::GBK, "a,这个问题的答案是正确的\n"),
    ];
    for (encoding, last) in texts {
        let text = format!("case,output\n{}{last}", "a,plain\n".repeat(5000));
        assert_eq!(TextFile::from_bytes("f", encoding.encode(&text).0).unwrap().text(), text);
    }
}

#[test]
fn rows_may_leave_out_their_last_cells() {
    for end in ["", "\n"] {
        let text = format!("case,score,Approve,Reject\na,1\nb,2,x\nc,3\nd,4{end}");
        reads(text, "case|score|Approve|Reject/a|1||/b|2|x|/c|3||/d|4||", Some("4 rows stop"));
    }
    let trimmed = "case,x,y,z\na,1,2,3\nb,1\nc,1,2,3\nd,,2\n";
    reads(trimmed, "case|x|y|z/a|1|2|3/b|1||/c|1|2|3/d||2|", Some("from `y`"));
}

#[test]
fn rows_that_are_cut_split_or_shifted_are_refused() {
    refuses("case,rater,score,Approve\na,x,1\nb,x,2\nc,x", "line 4: the header has 4");
    refuses("case,x,y\na,1,2\nb,1\nc,1,2\nd,1,2\ne,1", "line 6");
    refuses("case,model,score\na,m,1\nb,0\nc,1\nd,m,1\n", "line 3");
    refuses("case,output,label\na,ok,good\nb,one\ntwo,bad\nc,ok,good\n", "line 3");
}

#[test]
fn a_survey_is_named_by_its_first_row() {
    let top = "StartDate,ResponseId,Q1\nStart Date,Response ID,\"Rate it,\nplease\"\n";
    let ids = ["\"{\"\"ImportId\"\":\"\"x\"\"}\""; 3].join(",");
    let wanted = "StartDate|ResponseId|Q1/today|R_1|4";
    reads(format!("{top}{ids}\ntoday,R_1,4\n"), wanted, Some("3 header rows"));
    reads(format!("{top}today,R_1,4\n"), wanted, Some("2 header rows"));
    reads("V1,Q1\nResponseID,Rate it\nR_1,4\n", "V1|Q1/R_1|4", Some("2 header rows"));
    reads("StartDate,ResponseId,Q1\ntoday,R_1,4\n", wanted, None);
}

#[test]
fn names_over_groups_of_columns_are_refused() {
    refuses("case,Ada,,Bo,\n,tone,facts,tone,facts\n1,4,3,2,2\n2,4,4,4,3\n", "two rows");
    refuses("case,Ada,Ada,Bo,Bo\n,tone,facts,tone,facts\n1,4,3,2,2\n", "two rows");
    reads("case,A,B,C\nx,ok,ok,ok\ny,1,ok,ok\n", "case|A|B|C/x|ok|ok|ok/y|1|ok|ok", None);
}

#[test]
fn notes_around_the_table_are_left_out() {
    let wanted = "case|score/a|1/b|2/c|3";
    reads("case,score,,\na,1,,\nb,2,,mean\nc,3,,\n,,,2\n", wanted, Some("first on line 3"));
    reads("case,score,,Key\na,1,,1 is bad\nb,2,,\nc,3,,\n", wanted, Some("to the right"));
    reads("case,score,\na,1,check\nb,2,\nc,3,\n", wanted, Some("to the right"));
    reads("case,score\r\na,1\r\nb,2\r\nc,3\r\n\r\nRated in May\r\n", wanted, Some("from line 6"));
    reads("Title,,,\n,,case,score\n,,a,1\n,,b,2\n,,c,3\n", wanted, None);
    reads("id,A,,\na,1,,x\nb,2,,y\nc,3,,z\n", "id|A/a|1/b|2/c|3", Some("to the right"));
}

#[test]
fn what_only_looks_like_a_note_is_not_left_out() {
    refuses("case,score,\na,1,\nb,c,2,\n", "line 3");
    refuses("case,score\n\na,1\n\nb,2\n\nc", "line 7");
    reads("case,A,,B\na,1,,2\nb,2,,3\n", "case|A|column 3|B/a|1||2/b|2||3", None);
    reads("case,score\na,1\nb,2\n\nc,3\n", "case|score/a|1/b|2/c|3", None);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn no_text_panics(header in "(case,score,x\n|,,case,score,,x\n)?", body in "[,,,\t\n\n\r\"a1é ]{0,50}") {
        if let Ok(table) = open(header + &body) {
            let _ = (cells(&table), table.place(1));
        }
    }
}

#[test]
fn one_odd_line_does_not_hide_the_rows_between_two_stray_quotes() {
    let rows = "q2,1,ok\nq3,0,well, no\nq4,0,ok\nq5,0,ok\n";
    refuses(format!("case,score,output\nq1,1,\"Hello\n{rows}q6,0,the 12\"\nq7,1,ok\n"), "quote");
}
