//! What a search asks for, and which ranges of the directory have its answers. No I/O.

use std::cmp::Reverse;

use guildhall_core::prelude::*;
use guildhall_identity::text;

use crate::rosters::directory::{
    Directory, Searchable, TermList, number_term, pair_term, word_term,
};

/// Only this many of a query's words can choose the range. All of them must fit the name.
const RANGE_WORDS_MAX: usize = 4;

pub struct Query {
    request: SearchTeamsRequest,
    /// The longest comes first.
    words: Vec<String>,
    /// This is the tag that the query could be, or nothing.
    tag: String,
}

/// A part of one list of the directory.
pub struct Range {
    pub topic: Topic,
    pub scan: Scan,
    /// For a list of terms, this is the list, and the start that the terms in the range share.
    terms: Option<(TermList, String)>,
}

/// How a search uses its ranges.
#[derive(PartialEq)]
pub enum Plan {
    /// It reads one after another.
    Each,
    /// Every one has all the answers, so it reads only one.
    Cheapest,
}

impl Query {
    pub fn new(mut request: SearchTeamsRequest) -> Result<Self> {
        check_optional_name("query", request.query.trim())?;
        request.language = text::language("language", &request.language)?;
        if !request.number.is_empty() {
            check_game_id("number", &request.number)?;
        } else if request.min.or(request.max).is_some() {
            bail!(invalid_argument, "min and max need number");
        }
        let all_words = text::search_words(&request.query);
        let tag = if let [only] = &all_words[..] { word_term(only) } else { String::new() };
        let mut words = Vec::<String>::new();
        let mut longest_first = all_words;
        longest_first.sort_by_key(|word| Reverse(word.len()));
        for word in longest_first {
            // A word that only starts another one asks for nothing more.
            if !words.iter().any(|longer| longer.starts_with(&word)) {
                words.push(word);
            }
        }
        if request.query.trim_start().starts_with('#') && !tag.is_empty() {
            words.clear();
        }
        Ok(Self { request, words, tag })
    }

    pub fn is_browsing(&self) -> bool {
        self.request.query.trim().is_empty()
    }

    pub fn ranges(&self, directory: Directory<'_>) -> (Plan, Vec<Range>) {
        if self.is_browsing() {
            return (Plan::Each, vec![self.sorted_range(directory)]);
        }
        let range = |list: TermList, start: String| {
            let mut scan = Scan::of_type(&start);
            if list != TermList::Tags {
                scan.until = Some((format!("{start}{}", char::MAX), String::new()));
            }
            Range { topic: directory.terms(list, &start), scan, terms: Some((list, start)) }
        };
        let mut ranges = Vec::new();
        if !self.tag.is_empty() {
            ranges.push(range(TermList::Tags, self.tag.clone()));
        }
        let words = &self.words[..self.words.len().min(RANGE_WORDS_MAX)];
        // The ranges of pairs come first, since they have the fewest entries that do not fit.
        let pairs = words.iter().flat_map(|first| words.iter().map(move |second| (first, second)));
        let pairs = pairs.filter_map(|(first, second)| pair_term(first, second));
        ranges.extend(pairs.map(|pair| range(TermList::Pairs, pair)));
        ranges.extend(words.iter().map(|word| range(TermList::Words, word_term(word))));
        (if words.len() > 1 { Plan::Cheapest } else { Plan::Each }, ranges)
    }

    fn sorted_range(&self, directory: Directory<'_>) -> Range {
        let SearchTeamsRequest { number, language, free_seats, min, max, .. } = &self.request;
        let scan = Scan {
            from: (min.map(number_term).unwrap_or_default(), String::new()),
            until: max.and_then(|max| Scan::of_type(&number_term(max)).until),
            ..Scan::all().descending()
        };
        Range { topic: directory.sorted(number, language, *free_seats > 0), scan, terms: None }
    }

    /// Whether an entry's team may fit. A team fits by only one entry, so that it is found only once.
    pub fn may_fit(&self, range: &Range, entry: &Cell) -> bool {
        let Some((list, start)) = &range.terms else { return !entry.deleted };
        let Ok(team) = serde_json::from_str::<Searchable>(&entry.value) else { return false };
        if !self.fits_language(&team.language) {
            return false;
        }
        if *list == TermList::Tags || !self.tag.is_empty() && team.tag == self.tag {
            return *list == TermList::Tags;
        }
        let starts = team.word_starts();
        self.words.iter().all(|word| starts.iter().any(|start| start.starts_with(word)))
            && team.terms(*list).iter().find(|term| term.starts_with(start)) == Some(&entry.r#type)
    }

    pub fn fits(&self, card: &Team) -> bool {
        let SearchTeamsRequest { number, free_seats, min, max, .. } = &self.request;
        let wanted = min.unwrap_or(i64::MIN)..=max.unwrap_or(i64::MAX);
        self.fits_language(&card.language)
            && card.capacity.saturating_sub(card.member_count) >= *free_seats
            && (number.is_empty() || self.number_of(card).is_some_and(|it| wanted.contains(&it)))
    }

    pub fn number_of(&self, card: &Team) -> Option<i64> {
        card.numbers.get(&self.request.number).copied()
    }

    fn fits_language(&self, language: &str) -> bool {
        self.request.language.is_empty() || self.request.language == language
    }
}
