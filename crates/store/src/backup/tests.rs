use std::io::{Read, Write};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use guildhall_env::Env;
use guildhall_model::{Cell, Topic};
use proptest::{prelude::*, sample::Index};

use super::*;
use crate::{Embedded, Row, Store, Stored, fuzz};

fn contents(cells: usize) -> Vec<Stored> {
    let cell = |n: usize| Stored::Cell {
        topic: Topic::game(["a", "b"][n * 2 / cells]),
        cell: Cell::new("t", format!("{n:05}"), "line\n\"two\" \0 ü", 1 + n as i64),
    };
    let row = Row { version: 7, value: br#"{"a":1}"#.to_vec() };
    (0..cells)
        .map(cell)
        .chain([Stored::Record { key: "k".into(), row, purge_time: None }])
        .collect()
}

fn backup(contents: Vec<Stored>) -> Vec<u8> {
    let writer =
        Writer::new(&Header::new(5, "check".into()), Box::new(contents.into_iter().map(Ok)));
    writer.flat_map(Result::unwrap).collect()
}

fn read(bytes: &[u8]) -> Result<Vec<Stored>, BackupError> {
    Reader::open(bytes)?.collect()
}

/// Changes the text and packs it again, so that gzip's own checksum is right.
fn edited(bytes: &[u8], edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut text = Vec::new();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    GzDecoder::new(bytes).read_to_end(&mut text).unwrap();
    edit(&mut text);
    gzip.write_all(&text).unwrap();
    gzip.finish().unwrap()
}

#[test]
fn a_backup_of_many_chunks_reads_back() {
    assert_eq!(read(&backup(contents(3000))).unwrap(), contents(3000));
}

/// Its `backup` command reads only lines of version 1, and its `restore` compares `secret_check`.
#[test]
fn release_0_1_0_can_take_a_backup_but_not_restore_it() {
    let header = serde_json::to_value(Header::new(5, "check".into())).unwrap();
    assert_eq!(header["guildhall_backup"], 1);
    assert_eq!(header["taken_at"], 5);
    assert_ne!(header["secret_check"].as_str().unwrap(), "check");
}

#[test]
fn a_backup_of_later_data_can_be_checked_but_not_restored() {
    let mut header = Header::new(5, "check".into());
    header.check_restorable("check").unwrap();
    assert!(matches!(header.check_restorable("other"), Err(BackupError::WrongSecret)));

    header.data.as_mut().unwrap().format = DATA_FORMAT + 1;
    let writer = Writer::new(&header, Box::new(contents(1).into_iter().map(Ok)));
    let bytes = Vec::from_iter(writer.flat_map(Result::unwrap));
    let summary = Reader::open(&bytes[..]).unwrap().verify().unwrap();
    let refusal = summary.header.check_restorable("check");
    assert!(matches!(refusal, Err(BackupError::UnknownFormat(_))));
}

#[test]
fn a_header_with_lines_of_version_2_is_restorable() {
    let line = r#"{"guildhall_backup": 2, "taken_at": 5, "secret_check": "check"}"#;
    let bytes = edited(&backup(contents(1)), |text| *text = format!("{line}\n").into_bytes());
    assert!(Reader::open(&bytes[..]).is_ok());
    serde_json::from_str::<Header>(line).unwrap().check_restorable("check").unwrap();
}

#[test]
fn a_backup_that_is_cut_anywhere_or_goes_on_is_refused() {
    let whole = backup(contents(3));
    assert!((0..whole.len()).all(|length| read(&whole[..length]).is_err()));
    assert!(read(&[&whole[..], &whole].concat()).is_err());
}

#[test]
fn damage_near_the_end_of_a_small_backup_is_called_damage() {
    let whole = backup(contents(3));
    for (at, bit) in (whole.len() - 80..whole.len()).flat_map(|at| (0..8).map(move |bit| (at, bit)))
    {
        let mut flipped = whole.clone();
        flipped[at] ^= 1 << bit;
        assert!(!matches!(read(&flipped), Err(BackupError::NotABackup)), "bit {bit} of byte {at}");
    }
}

#[test]
fn a_later_format_is_refused_by_its_number() {
    let later = edited(&backup(contents(1)), |text| *text = b"{\"guildhall_backup\":3}\n".to_vec());
    let refusal = read(&later).unwrap_err().to_string();
    assert_eq!(
        refusal,
        "it has backup format 3, and this version of Guildhall reads formats 1 to 2"
    );
}

proptest! {
    #![proptest_config(fuzz::config())]

    #[test]
    fn damage_is_refused_or_changes_nothing(at: Index, bits in 1..=255u8, inside: bool, cut in 0..200usize) {
        let damage = |bytes: &mut Vec<u8>| {
            let at = at.index(bytes.len());
            bytes[at] ^= bits;
            bytes.drain(at..bytes.len().min(at + cut.saturating_sub(100)));
        };
        let mut bytes = backup(contents(3));
        if inside { bytes = edited(&bytes, damage) } else { damage(&mut bytes) }
        if let Ok(read) = read(&bytes) {
            prop_assert_eq!(read, contents(3));
        }
    }
}

#[tokio::test]
async fn an_interrupted_restore_is_not_served_and_only_the_same_backup_finishes_it() {
    let env = Env::system();
    let folder = tempfile::tempdir().unwrap();
    let store = Embedded::open(env.clone(), folder.path()).unwrap();
    let run = async |cells, last_step: Result<(), BackupError>| {
        let bytes = backup(contents(cells));
        let open = || Reader::open(&bytes[..]).unwrap();
        restore(&env, &*store, (open(), &open().verify().unwrap()), async || last_step)
            .await
            .is_ok()
    };
    assert!(!run(900, Err(BackupError::Store("a crash".into()))).await);
    assert!(check_whole(&*store).await.is_err() && !run(2, Ok(())).await);
    assert!(run(900, Ok(())).await && check_whole(&*store).await.is_ok());
    assert!(!run(900, Ok(())).await);
    let restored = Vec::from_iter(store.freeze().unwrap().map(Result::unwrap));
    assert_eq!(restored[..901], contents(900));
}
