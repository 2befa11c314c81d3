use std::{cmp::Ordering, collections::BTreeSet};

use crate::Cell;

/// A `CellMap` holds the winning version of each cell of one topic, including deletion markers.
///
/// The cells are ordered by type and then by key.
#[derive(Clone, Debug, Default)]
pub struct CellMap(BTreeSet<ByAddress>);

impl CellMap {
    /// Keeps `cell` if it is new or beats the stored version. Returns true if it was kept.
    pub fn merge(&mut self, cell: Cell) -> bool {
        let entry = ByAddress(Box::new(cell));
        let wins = self.0.get(&entry).is_none_or(|stored| entry.0.beats(&stored.0));
        if wins {
            self.0.replace(entry);
        }
        wins
    }

    /// Returns the cell with this type and key. It may be deleted or expired.
    pub fn get(&self, r#type: &str, key: &str) -> Option<&Cell> {
        self.0.get(&ByAddress::probe(r#type, key)).map(|entry| &*entry.0)
    }

    /// Returns the number of cells, including deleted and expired ones.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns true if the map has no cells, not even deletion markers.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns all cells, including deleted and expired ones, ordered by type and then by key.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Cell> {
        self.0.iter().map(|entry| &*entry.0)
    }

    /// Returns the cells of one type, including deleted and expired ones, ordered by key.
    pub fn of_type<'a>(&'a self, r#type: &str) -> impl Iterator<Item = &'a Cell> + use<'a> {
        let range = ByAddress::probe(r#type, "")..ByAddress::probe(&format!("{type}\0"), "");
        self.0.range(range).map(|entry| &*entry.0)
    }

    /// Removes the cells for which `keep` returns false. It leaves no deletion markers for them.
    pub fn retain(&mut self, mut keep: impl FnMut(&Cell) -> bool) {
        self.0.retain(|entry| keep(&entry.0));
    }

    /// Consumes the map and returns its cells, ordered by type and then by key.
    pub fn into_cells(self) -> Vec<Cell> {
        self.0.into_iter().map(|entry| *entry.0).collect()
    }
}

impl FromIterator<Cell> for CellMap {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut map = Self::default();
        for cell in cells {
            map.merge(cell);
        }
        map
    }
}

/// This wrapper orders cells by their address alone. The cell is boxed to save memory: most topics
/// hold two or three cells, but a tree node always has room for eleven.
#[derive(Clone, Debug)]
struct ByAddress(Box<Cell>);

impl ByAddress {
    fn probe(r#type: &str, key: &str) -> Self {
        Self(Box::new(Cell::marker(r#type, key, 0)))
    }
}

impl Ord for ByAddress {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.address().cmp(&other.0.address())
    }
}

impl PartialOrd for ByAddress {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ByAddress {
    fn eq(&self, other: &Self) -> bool {
        self.0.address() == other.0.address()
    }
}

impl Eq for ByAddress {}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Generates cells with only a few addresses and timestamps, so that ties are common.
    fn cell() -> impl Strategy<Value = Cell> {
        ("[ab]", "[xy]?", "[pqé]{0,2}", 1..4i64, any::<bool>(), 0..3i64).prop_map(
            |(r#type, key, value, timestamp, deleted, expires_at)| match deleted {
                true => Cell::marker(r#type, key, timestamp),
                false => Cell { expires_at, ..Cell::new(r#type, key, value, timestamp) },
            },
        )
    }

    fn merged(cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
        CellMap::from_iter(cells).into_cells()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn order_and_repeats_do_not_matter(
            (cells, shuffled) in prop::collection::vec(cell(), 0..12).prop_flat_map(|cells| {
                (Just(cells.clone()), Just([cells.clone(), cells].concat()).prop_shuffle())
            })
        ) {
            prop_assert_eq!(merged(cells), merged(shuffled));
        }

        #[test]
        fn grouping_does_not_matter(
            left in prop::collection::vec(cell(), 0..8),
            right in prop::collection::vec(cell(), 0..8),
        ) {
            let whole = merged([left.clone(), right.clone()].concat());
            prop_assert_eq!(whole, merged([merged(left), merged(right)].concat()));
        }

        #[test]
        fn a_cell_never_returns_to_an_older_timestamp(cells in prop::collection::vec(cell(), 1..12)) {
            let mut map = CellMap::default();
            for cell in cells {
                let before = map.get(&cell.r#type, &cell.key).cloned();
                let changed = map.merge(cell.clone());
                let after = map.get(&cell.r#type, &cell.key).unwrap();
                prop_assert_eq!(changed, before.as_ref() != Some(after));
                prop_assert_eq!(after.timestamp, cell.timestamp.max(before.map_or(0, |c| c.timestamp)));
            }
        }
    }

    #[test]
    fn the_shared_vectors_pass_in_both_directions() {
        #[derive(serde::Deserialize)]
        struct Vector {
            name: String,
            versions: Vec<Cell>,
            winner: usize,
        }
        let vectors: Vec<Vector> =
            serde_json::from_str(include_str!("../../../proto/merge-vectors.json")).unwrap();
        assert!(!vectors.is_empty());
        for Vector { name, versions, winner } in vectors {
            let expected = [versions[winner].clone()];
            assert_eq!(merged(versions.iter().cloned()), expected, "{name}");
            assert_eq!(merged(versions.into_iter().rev()), expected, "{name}");
        }
    }

    #[test]
    fn of_type_leaves_out_types_that_only_start_the_same() {
        let map: CellMap =
            ["a", "ab", "a "].map(|t| Cell::new(t, "k", "", 1)).into_iter().collect();
        assert_eq!(map.of_type("a").collect::<Vec<_>>(), [&Cell::new("a", "k", "", 1)]);
    }
}
