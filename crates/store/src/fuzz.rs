//! These tests give random bytes to the decoders of stored data. Set `PROPTEST_CASES` to try more
//! cases.

use guildhall_model::Cell;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use crate::{cql::payload, embedded::format};

pub fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Generates mostly the bytes that have a meaning for a decoder, such as tags and separators.
fn bytes() -> impl Strategy<Value = Vec<u8>> {
    vec(prop_oneof![4 => 0..3u8, 4 => Just(b'a'), 1 => any::<u8>()], 0..40)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_bytes_are_refused_or_give_what_can_be_stored_again(bytes in bytes()) {
        if let Ok(cell) = format::decode_cell(("t", "k"), &bytes) {
            let again = format::encode_cell(&cell, format::purge_time(&bytes).unwrap());
            prop_assert_eq!(format::decode_cell(("t", "k"), &again).unwrap(), cell);
        }
        if let Ok(row) = format::decode_row(&bytes) {
            prop_assert_eq!(&format::encode_row(&row, format::purge_time(&bytes).unwrap()), &bytes);
        }
        if let Ok((topic, address)) = format::split_cell_key(&bytes) {
            prop_assert_eq!(&format::cell_key(&guildhall_model::Topic::trusted(topic), address), &bytes);
        }
        if let Ok((table, key)) = format::purge_target(&bytes) {
            prop_assert_eq!(&format::purge_key(0, table, key)[8..], &bytes[8..]);
        }
        if let Ok(cell) = payload::decode("t", "k", &bytes, 1) {
            prop_assert_eq!(payload::decode("t", "k", &payload::encode(&cell), 1).unwrap(), cell);
        }
    }

    #[test]
    fn any_cell_comes_back_from_both_stores(value: String, timestamp: i64, expires_at: i64, deleted: bool) {
        let cell = match deleted {
            true => Cell::marker("t", "k", timestamp),
            false => Cell::new("t", "k", value, timestamp).expiring(expires_at),
        };
        prop_assert_eq!(&format::decode_cell(("t", "k"), &format::encode_cell(&cell, None)).unwrap(), &cell);
        prop_assert_eq!(&payload::decode("t", "k", &payload::encode(&cell), timestamp).unwrap(), &cell);
        let columns = ("t", "k", None, None, Some(payload::encode_expiring(&cell)));
        prop_assert_eq!(&payload::decode_row(columns).unwrap(), &cell);
    }
}
