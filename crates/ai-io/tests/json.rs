//! The forms that JSON tables take.

use ai_io::{Column, Input, Reader, Table, Want};

fn read(text: &str) -> Table {
    Reader::new().expecting(["score"]).read_all(vec![Input::bytes("f", text)]).unwrap()
}

/// Each column as its name and its cells.
fn shown(text: &str) -> String {
    let table = read(text);
    let columns = table.load(&Vec::from_iter((0..table.names().len()).map(Want::Labels))).unwrap();
    let show = |(name, column): (&String, Column)| {
        let Column::Labels(labels) = column else { unreachable!() };
        let cells = (0..labels.factor().len()).map(|row| labels.of_row(row));
        format!("{name}={}", Vec::from_iter(cells).join(","))
    };
    Vec::from_iter(table.names().iter().zip(columns).map(show)).join(" ")
}

#[test]
fn every_form_of_pandas_keeps_its_index() {
    for form in [
        r#"{"m":{"a":"x","b":"y"},"score":{"a":1,"b":null}}"#,
        r#"{"a":{"m":"x","score":1},"b":{"m":"y","score":null}}"#,
        r#"{"columns":["m","score"],"index":["a","b"],"data":[["x",1],["y",null]]}"#,
        r#"{"schema":{"fields":[{"name":"index"}],"primaryKey":["index"]},
            "data":[{"index":"a","m":"x","score":1},{"index":"b","m":"y","score":null}]}"#,
    ] {
        assert_eq!(shown(form), "column 1=a,b m=x,y score=1,", "{form}");
    }
    let levels = r#"{"columns":["score"],"index":[["a","x"],["a","y"]],"data":[[1],[0]]}"#;
    assert_eq!(shown(levels), "level_0=a,a level_1=x,y score=1,0");
    let tuples = r#"{"score":{"('a', 'x')":1,"('a', 'y')":0}}"#;
    assert_eq!(shown(tuples), shown(levels));
    let series = r#"{"name":"score","index":["a","b"],"data":[1,0]}"#;
    assert_eq!(shown(series), "column 1=a,b score=1,0");
}

#[test]
fn numbered_keys_are_rows_however_few() {
    let by_row = r#"{"0":{"x":1,"y":2,"z":3},"1":{"x":4,"y":5,"z":6}}"#;
    let by_column = r#"{"x":{"0":1,"1":4},"y":{"0":2,"1":5},"z":{"0":3,"1":6}}"#;
    assert_eq!([by_row, by_column].map(shown), ["column 1=0,1 x=1,4 y=2,5 z=3,6"; 2]);
}

#[test]
fn lists_of_values_are_numbered_unless_the_first_is_a_header() {
    assert_eq!(shown(r#"[["a",1],["b",0]]"#), "0=a,b 1=1,0");
    assert_eq!(shown(r#"[["m","score"],["b",0]]"#), "m=b score=0");
    assert_eq!(shown(r#"{"columns":["m","score"],"data":[["b",0]]}"#), "m=b score=0");
}

#[test]
fn chat_messages_are_what_the_user_says() {
    for chat in [
        r#"[{"role":"system","content":"Be brief."},{"role":"user","content":"Why?"}]"#,
        r#"[ {"role":"user","content":[{"type":"image"},{"type":"text","text":"Why?"}]}]"#,
        r#"[{"from":"human","value":"Why?"},{"from":"gpt","value":"Because."}]"#,
    ] {
        let split = format!(r#"{{"columns":["text"],"data":[[{chat}]]}}"#);
        for form in [format!(r#"[{{"text":{chat}}}]"#), split] {
            assert_eq!(shown(&form), "text=Why?");
            assert!(read(&form).notes()[0].contains("chat messages"));
        }
        assert_eq!(shown(&format!(r#"[{{"response":{chat}}}]"#)), format!("response={chat}"));
    }
}

#[test]
fn a_lone_surrogate_is_replaced_in_any_case_and_place() {
    for (escaped, text) in [
        (r"\uD83D", "\u{fffd}"),
        (r"\uDe00x", "\u{fffd}x"),
        (r"\uD83D\uD83D\ude00", "\u{fffd}😀"),
        (r"\\ud83d\ude00", "\\ud83d\u{fffd}"),
    ] {
        assert_eq!(shown(&format!(r#"{{"a":"{escaped}"}}"#)), format!("a={text}"));
        let log = format!(
            r#"{{"out":"{escaped}","vars":{{"a":"{escaped}"}},"prompt":{{}},"success":true}}"#
        );
        assert!(read(&log).layout().is_some() && shown(&log).contains(&format!("text={text}")));
    }
}
