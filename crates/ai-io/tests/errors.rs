//! Errors keep their kind, place and source.

use std::error::Error as _;
use std::io;

use ai_io::{Error, Input, Reader, Want};

fn refused(bytes: &[u8]) -> Error {
    let table = Reader::new().read_all(vec![Input::bytes("f", bytes)]);
    table.and_then(|table| table.load(&[Want::Labels(0)])).unwrap_err()
}

fn has_source<E: std::error::Error + 'static>(error: &Error) -> bool {
    std::iter::successors(error.source(), |&cause| cause.source()).any(|cause| cause.is::<E>())
}

#[test]
fn an_error_can_cross_threads() {
    fn check<E: std::error::Error + Send + Sync + 'static>() {}
    check::<Error>();
}

#[test]
fn the_systems_reason_is_the_source() {
    let folder = tempfile::tempdir().unwrap();
    let error = Reader::new().read(folder.path().join("absent.csv")).unwrap_err();
    let cause: &io::Error = error.source().unwrap().downcast_ref().unwrap();
    assert_eq!(cause.kind(), io::ErrorKind::NotFound);
    assert!(error.file_name().ends_with("absent.csv") && error.place().is_none());
}

#[test]
fn a_malformed_record_has_a_place() {
    let short = refused(b"case,score\na,1\nb,2\nc\n");
    assert_eq!((short.file_name(), short.place().unwrap().line), ("f", Some(4)));
    assert!(short.source().is_none());

    for json in [&b"{\"a\":1}\n{\"a\":?}"[..], b"{\"doc_id\":1,\"resps\":[]}\n{\"doc_id\":?}"] {
        let error = refused(json);
        assert_eq!(error.place().unwrap().line, Some(2));
        assert!(has_source::<jiter::JiterError>(&error));
    }
}

#[test]
fn a_decoders_error_is_the_source() {
    let archive = refused(b"PK\x03\x04 and no more");
    assert!(matches!(archive, Error::File { .. }) && archive.place().is_none());
    assert!(has_source::<zip::result::ZipError>(&archive));
    assert!(has_source::<calamine::Error>(&refused(b"\xd0\xcf\x11\xe0 and no more")));
    if cfg!(feature = "columnar") {
        assert!(refused(b"PAR1\x15 and no more").source().is_some());
    }
}
