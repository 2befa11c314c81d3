//! The cells by which teams are found. No I/O. No client can follow their topics.
//!
//! Each is an entry in a sorted list. Its type is what the list is sorted by, and its key is the team's
//! id. So a search reads one range of one list, however many teams there are.

use guildhall_core::prelude::*;
use guildhall_identity::text;

use super::record::Roster;

/// The type of an entry in the list of all teams.
pub const TEAM: &str = "team";
/// A longer word is cut, so that a pair still fits in a cell's type.
const WORD_BYTES_MAX: usize = 48;
/// A pair is listed under this many letters of its first word, and the whole of its second.
const PAIR_PREFIX_CHARS: usize = 3;
/// A number is sorted by only this many digits. So its entry seldom moves, and leaves few markers
/// for later searches to step over.
const SIGNIFICANT_DIGITS: u32 = 3;

/// The lists of one game's teams of one kind.
#[derive(Clone, Copy)]
pub struct Directory<'a> {
    pub game: &'a str,
    pub kind: &'a str,
}

/// The lists that are sorted by a text, which is called a term.
#[derive(Clone, Copy, PartialEq)]
pub enum TermList {
    Tags,
    Words,
    /// This finds two common words that are seldom in one name.
    Pairs,
}

/// The value of an entry in a [`TermList`]. With it, most entries that do not fit a search are passed
/// over without another read. It is part of the data format.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Searchable {
    pub language: String,
    pub tag: String,
    pub words: Vec<String>,
}

impl Directory<'_> {
    pub fn all(self) -> Topic {
        self.topic("all")
    }

    /// A list is split by the first letter of its terms, which keeps each topic small.
    pub fn terms(self, list: TermList, term: &str) -> Topic {
        let name = ["tags", "words", "pairs"][list as usize];
        self.topic(&format!("{name}/{}", term.chars().next().unwrap_or_default()))
    }

    /// Returns a list for browsing. An empty `number` sorts by time, and an empty `language` is any.
    pub fn sorted(self, number: &str, language: &str, has_free_seat: bool) -> Topic {
        let seats = if has_free_seat { "free" } else { "any" };
        self.topic(&format!("by/{number}/{language}/{seats}"))
    }

    fn topic(self, list: &str) -> Topic {
        Topic::trusted(format!("teams/{}/{}/{list}", self.game, self.kind))
    }
}

pub fn word_term(word: &str) -> String {
    word[..word.floor_char_boundary(WORD_BYTES_MAX)].into()
}

/// Returns the term of two words, if they are listed as a pair in this order.
pub fn pair_term(first: &str, second: &str) -> Option<String> {
    let prefix = |word: &str| {
        let prefix = String::from_iter(word.chars().take(PAIR_PREFIX_CHARS));
        // A script without spaces has too many pairs, and its letters are selective enough.
        let is_paired =
            prefix.chars().count() == PAIR_PREFIX_CHARS && text::word_starts(&prefix).len() == 1;
        is_paired.then_some(prefix)
    };
    let first_prefix = prefix(first)?;
    let is_in_order = first != second && first_prefix <= prefix(second)?;
    is_in_order.then(|| format!("{first_prefix} {}", word_term(second)))
}

/// Returns the text by which a number is sorted. A greater number never has a lesser text.
///
/// The number is rounded up. So a search from a round maximum downwards meets no team above it.
pub fn number_term(number: i64) -> String {
    let digits = number.unsigned_abs().checked_ilog10().unwrap_or(0) + 1;
    let step = 10i64.pow(digits.saturating_sub(SIGNIFICANT_DIGITS));
    let missing = (step - number.rem_euclid(step)) % step;
    let rounded = number.saturating_add(missing);
    format!("{:016x}", rounded.cast_unsigned() ^ (1 << 63))
}

impl Searchable {
    pub fn word_starts(&self) -> Vec<&str> {
        self.words.iter().flat_map(|word| text::word_starts(word)).collect()
    }

    /// Returns the terms under which the team is in a list.
    pub fn terms(&self, list: TermList) -> BTreeSet<String> {
        let words = self.word_starts();
        match list {
            TermList::Tags => [self.tag.clone()].into_iter().filter(|it| !it.is_empty()).collect(),
            TermList::Words => words.into_iter().map(word_term).collect(),
            TermList::Pairs => {
                let pairs = words.iter().flat_map(|first| words.iter().map(move |it| (first, it)));
                pairs.filter_map(|(first, second)| pair_term(first, second)).collect()
            }
        }
    }
}

impl Roster {
    pub(super) fn add_directory_cells(&self, cells: &mut Projection, id: &str) {
        let directory = Directory { game: &self.game, kind: self.team_kind() };
        if self.is_lasting_team() && self.shares_links && self.exists() && !self.is_disbanded {
            cells.add(&directory.all(), Cell::new(TEAM, id, "", 0));
        }
        let Some(listed_at) = self.card.listed_at.filter(|_| self.is_listed()) else { return };

        let searchable = Searchable {
            language: self.card.language.clone(),
            tag: word_term(&text::search_words(&self.card.tag).concat()),
            words: text::search_words(&self.name),
        };
        let value = to_json(&searchable);
        for list in [TermList::Tags, TermList::Words, TermList::Pairs] {
            for term in searchable.terms(list) {
                cells.add(&directory.terms(list, &term), Cell::new(term, id, &value, 0));
            }
        }

        let numbers = self.card.numbers.iter().map(|(name, it)| (name.as_str(), number_term(*it)));
        for (number, term) in numbers.chain([("", format!("{listed_at:016x}"))]) {
            for language in ["", &self.card.language] {
                for has_free_seat in [false, self.member_count() < self.capacity] {
                    let list = directory.sorted(number, language, has_free_seat);
                    cells.add(&list, Cell::new(&term, id, "", 0));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_order_and_small_changes_keep_their_place() {
        let rising = [i64::MIN, -1010, -1000, -999, -1, 0, 1, 999, 1000, 1010, 99_999, i64::MAX];
        assert!(rising.map(number_term).is_sorted_by(|lower, higher| lower < higher));
        assert_eq!(number_term(52_301), number_term(52_400));
        assert!(number_term(52_400) < number_term(52_401));
    }

    #[test]
    fn the_starts_of_two_words_lead_to_the_term_of_the_pair() {
        let name = Searchable { words: text::search_words("Wolves of Iron"), ..Default::default() };
        assert_eq!(Vec::from_iter(name.terms(TermList::Pairs)), ["iro wolves"]);
        assert_eq!(pair_term("iron", "wol").unwrap(), "iro wol");
        assert_eq!([pair_term("wol", "iron"), pair_term("ir", "wol")], [None, None]);
    }
}
