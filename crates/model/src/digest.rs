//! A digest is a short hash of a topic. A client sends its digests when it reconnects, so that the
//! server need not send the topics that have not changed.

use aws_lc_rs::digest::{Context, SHA256};

use crate::Cell;

pub type Digest = [u8; 8];

/// Returns the digest of a topic's name and all its cells, including deletion markers. The cells
/// must be ordered by address.
pub fn digest<'a>(topic: &str, cells: impl IntoIterator<Item = &'a Cell>) -> Digest {
    let mut hash = Context::new(&SHA256);
    hash.update(topic.as_bytes());
    for Cell { r#type, key, value, timestamp, expires_at, deleted, .. } in cells {
        let length = if *deleted { -1 } else { value.len() as i64 };
        hash.update(format!("\n{type}\n{key}\n{timestamp}\n{expires_at}\n{length}\n").as_bytes());
        hash.update(value.as_bytes());
    }
    *hash.finish().as_ref().first_chunk().expect("it has 32 bytes")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CellMap;

    #[test]
    fn the_shared_vectors_pass() {
        #[derive(serde::Deserialize)]
        struct Vector {
            name: String,
            topic: String,
            cells: Vec<Cell>,
            digest: String,
        }
        let vectors: Vec<Vector> =
            serde_json::from_str(include_str!("../../../proto/digest-vectors.json")).unwrap();
        assert!(!vectors.is_empty());
        for Vector { name, topic, cells, digest: expected } in vectors {
            let actual = u64::from_be_bytes(digest(&topic, CellMap::from_iter(cells).iter()));
            assert_eq!(format!("{actual:016x}"), expected, "{name}");
        }
    }
}
