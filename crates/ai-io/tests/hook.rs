//! A program has one panic hook, so this test has a program to itself.

#![cfg(feature = "columnar")]

use std::panic;
use std::sync::atomic::{AtomicUsize, Ordering};

use ai_io::{Input, Reader, Want};

#[test]
fn only_a_decoders_panic_is_kept_quiet() {
    static HEARD: AtomicUsize = AtomicUsize::new(0);
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        HEARD.fetch_add(1, Ordering::Relaxed);
        print(panic);
    }));
    let whole = include_bytes!("files/decimal-duckdb.parquet");
    let makes_decoder_panic = |at: usize| {
        let mut bytes = whole.to_vec();
        bytes[at] ^= 2;
        let loaded = Reader::new().read_all(vec![Input::bytes("f", bytes)]).and_then(|table| {
            table.load(&Vec::from_iter((0..table.names().len()).map(Want::Labels)))
        });
        loaded.is_err_and(|error| error.to_string().contains("its parts contradict each other"))
    };
    assert!((0..whole.len()).any(makes_decoder_panic));
    assert_eq!(HEARD.load(Ordering::Relaxed), 0);

    assert!(panic::catch_unwind(|| panic!("the caller's own")).is_err());
    assert_eq!(HEARD.load(Ordering::Relaxed), 1);
}
