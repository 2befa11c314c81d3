//! How a cell says who may see it. This module does no I/O, and knows no feature.
//!
//! A reader has **tags**, such as "is in this game" or "has blocked that player". A cell has
//! **rules**, each of which hides it from the readers with some tags. A [`Labeller`] works out both
//! from the cells, so a new rule also covers what was stored long ago.

use std::borrow::Cow;

use guildhall_model::{Cell, Timestamp, Topic};
use xxhash_rust::xxh3::xxh3_64;

/// A fact about a reader. It has a kind in its lowest byte, and the hash of a subject in the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag(u64);

const KIND_BITS: u64 = 0xff;
const HIDING_BIT: u64 = 0x80;

impl Tag {
    /// Creates a tag that can only exempt its reader from a rule. `kind` must be below 128.
    pub fn exempting(kind: u8, subject: impl AsRef<[u8]>) -> Self {
        Self(xxh3_64(subject.as_ref()) & !KIND_BITS | u64::from(kind))
    }

    /// Creates a tag that can also make a rule apply.
    pub fn hiding(kind: u8, subject: &str) -> Self {
        Self(Self::exempting(kind, subject).0 | HIDING_BIT)
    }

    fn subject(self) -> u64 {
        self.0 & !KIND_BITS
    }

    fn hides(self) -> bool {
        self.0 & HIDING_BIT != 0
    }
}

/// A set of tags in one word. It can say for certain only that two sets have nothing in common.
#[derive(Clone, Copy, Default)]
pub struct TagBits(u64);

impl TagBits {
    pub fn of(tags: impl IntoIterator<Item = Tag>) -> Self {
        Self(tags.into_iter().fold(0, |bits, tag| bits | (1 << ((tag.0 ^ (tag.0 >> 8)) % 64))))
    }

    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn may_overlap(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// What a reader gets of a cell. Of several rules, the one that shows least wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Shown,
    /// The reader gets the label's redacted value, or else a marker. Either also replaces any
    /// earlier version that they hold.
    Redacted,
    Withheld,
}

#[derive(Clone)]
pub struct Rule {
    /// The rule applies to the readers with this tag, or to all readers.
    pub when: Option<Tag>,
    /// A reader with any of these tags is exempt.
    pub unless: Vec<Tag>,
    pub outcome: Outcome,
}

#[derive(Clone, Default)]
pub struct Label {
    pub rules: Vec<Rule>,
    /// Readers get this value, if the stored one has a part that is only for the server.
    pub value: Option<String>,
    pub redacted: Option<String>,
}

/// The labels of some cells, such as those of one update. Most cells have none.
#[derive(Default)]
pub struct Labels {
    /// Each label comes with the index of its cell, in rising order.
    labels: Vec<(usize, Label)>,
    triggers: TagBits,
    applies_to_all: bool,
    /// What the cells are about. When the rules about one of these change, the topic is synced.
    pub subjects: TagBits,
}

/// An outcome for each label. It is empty if no rule concerns the reader, which is the usual case.
pub type Outcomes = Vec<Outcome>;

impl Labels {
    pub fn add(&mut self, index: usize, label: Label) {
        if label.rules.is_empty() && label.value.is_none() {
            return;
        }
        self.triggers.add(TagBits::of(label.rules.iter().filter_map(|rule| rule.when)));
        self.applies_to_all |= label.rules.iter().any(|rule| rule.when.is_none());
        self.labels.push((index, label));
    }

    pub fn judge(&self, reader: &Reader) -> Outcomes {
        if !self.applies_to_all && !self.triggers.may_overlap(reader.hiding) {
            return Outcomes::new();
        }
        let concerns = |rule: &&Rule| rule.when.is_none_or(|tag| reader.has(tag));
        if !self.labels.iter().flat_map(|(_, label)| &label.rules).any(|rule| concerns(&rule)) {
            return Outcomes::new();
        }
        let applies = |rule: &&Rule| !rule.unless.iter().any(|tag| reader.has(*tag));
        let outcome = |(_, label): &(usize, Label)| {
            let rules = label.rules.iter().filter(concerns).filter(applies);
            rules.map(|rule| rule.outcome).max().unwrap_or(Outcome::Shown)
        };
        self.labels.iter().map(outcome).collect()
    }

    /// Returns the cells as a reader with these outcomes gets them.
    pub fn apply<'a>(&self, cells: &'a [Cell], outcomes: &[Outcome]) -> Cow<'a, [Cell]> {
        let is_plain = self.labels.iter().all(|(_, label)| label.value.is_none());
        if is_plain && outcomes.iter().all(|outcome| *outcome == Outcome::Shown) {
            return Cow::Borrowed(cells);
        }
        let outcomes = outcomes.iter().copied().chain(std::iter::repeat(Outcome::Shown));
        let mut labels = self.labels.iter().zip(outcomes).peekable();
        let show = |(index, cell): (usize, &Cell)| {
            let Some(((_, label), outcome)) = labels.next_if(|((at, _), _)| *at == index) else {
                return Some(cell.clone());
            };
            let with = |value: &String| Cell { value: value.clone(), ..cell.clone() };
            let marker = || Cell::marker(&cell.r#type, &cell.key, cell.timestamp);
            match outcome {
                Outcome::Shown => Some(with(label.value.as_ref().unwrap_or(&cell.value))),
                Outcome::Redacted => Some(label.redacted.as_ref().map_or_else(marker, with)),
                Outcome::Withheld => None,
            }
        };
        cells.iter().enumerate().filter_map(show).collect()
    }
}

/// The features supply this. It is called under a shard's lock, so it must be quick.
pub trait Labeller: Send + Sync {
    fn label(&self, topic: &Topic, cells: &[Cell]) -> Labels;

    /// Returns the tag that a cell in a reader's first root gives them. It replaces the tag that an
    /// older cell has given about the same subject.
    fn tag_from(&self, cell: &Cell) -> Option<Tag>;
}

/// Says what a change to a reader's tags can have done.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Retagged {
    Unchanged,
    /// It matters only where a rule has concerned the reader before.
    Changed,
    /// More rules may concern the reader now.
    Restricted,
}

/// One reader's tags.
#[derive(Default)]
pub struct Reader {
    given: Box<[Tag]>,
    /// The tags from the first root, each with its cell's stamp. They are sorted.
    learned: Vec<(Tag, Timestamp)>,
    hiding: TagBits,
}

impl Reader {
    pub fn new(tags: &[Tag]) -> Self {
        let mut reader = Self::default();
        reader.give(tags);
        reader
    }

    pub fn has(&self, tag: Tag) -> bool {
        self.given.contains(&tag) || self.learned.binary_search_by_key(&tag, |(it, _)| *it).is_ok()
    }

    /// Replaces the tags that do not come from cells.
    pub fn give(&mut self, tags: &[Tag]) -> Retagged {
        if *self.given == *tags {
            return Retagged::Unchanged;
        }
        let change = self.note_new(tags.iter().copied());
        self.given = tags.into();
        change
    }

    /// Replaces the tags that come from cells by those of a snapshot.
    pub fn learn_all(&mut self, mut tags: Vec<(Tag, Timestamp)>) -> Retagged {
        tags.sort_unstable();
        tags.shrink_to_fit();
        let is_same = tags.iter().map(|(tag, _)| tag).eq(self.learned.iter().map(|(tag, _)| tag));
        let change = self.note_new(tags.iter().map(|(tag, _)| *tag));
        self.learned = tags;
        if is_same { Retagged::Unchanged } else { change }
    }

    /// Takes the tag from one cell of an update.
    pub fn learn(&mut self, tag: Tag, stamp: Timestamp) -> Retagged {
        let place = self.learned.binary_search_by_key(&tag.subject(), |(held, _)| held.subject());
        if let Ok(index) = place {
            let (held, held_stamp) = &mut self.learned[index];
            if stamp <= *held_stamp || *held == tag {
                *held_stamp = stamp.max(*held_stamp);
                return Retagged::Unchanged;
            }
        }
        let change = self.note_new([tag].into_iter());
        match place {
            Ok(index) => self.learned[index] = (tag, stamp),
            Err(index) => self.learned.insert(index, (tag, stamp)),
        }
        change
    }

    /// The bit of a tag that is gone stays set, which only costs a closer look.
    fn note_new(&mut self, tags: impl Iterator<Item = Tag>) -> Retagged {
        let new = Vec::from_iter(tags.filter(|tag| tag.hides() && !self.has(*tag)));
        let change = if new.is_empty() { Retagged::Changed } else { Retagged::Restricted };
        self.hiding.add(TagBits::of(new));
        change
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_that_shows_least_wins_and_a_newer_cell_replaces_a_tag() {
        let [child, blocks] = [Tag::hiding(1, ""), Tag::hiding(2, "bob")];
        let friend = Tag::exempting(3, "bob");
        let rules = vec![
            Rule { when: Some(child), unless: vec![friend], outcome: Outcome::Redacted },
            Rule { when: Some(blocks), unless: Vec::new(), outcome: Outcome::Withheld },
        ];
        let mut labels = Labels::default();
        labels.add(1, Label { rules, value: Some("plain".into()), redacted: None });
        let cells = [Cell::new("t", "a", "free", 1), Cell::new("t", "b", "stored", 1)];
        let last = |reader: &Reader| labels.apply(&cells, &labels.judge(reader)).get(1).cloned();

        assert_eq!(last(&Reader::default()), Some(Cell::new("t", "b", "plain", 1)));
        let mut reader = Reader::new(&[child]);
        assert_eq!(last(&reader), Some(Cell::marker("t", "b", 1)));
        assert!(reader.learn(friend, 5) == Retagged::Changed && !last(&reader).unwrap().deleted);
        assert!(reader.learn(blocks, 4) == Retagged::Unchanged);
        assert!(reader.learn(blocks, 6) == Retagged::Restricted && last(&reader).is_none());
    }
}
