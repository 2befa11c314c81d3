//! Finding a game's blocked words, however they are disguised.

use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::folding::{self, DISGUISES, Letter, LookAlikes};

pub struct WordFilter {
    blocked: WordList,
    /// Look-alikes do not count here, so that an allowed word can differ from a blocked one by them.
    allowed: WordList,
}

struct WordList {
    foldings: &'static [LookAlikes],
    /// Each word is here once for each of its different foldings.
    words: AhoCorasick,
    /// For each of those, whether it may go on to the left, and to the right.
    open_ends: Vec<[bool; 2]>,
}

/// A folded text.
#[derive(Default, PartialEq)]
struct Folded {
    text: String,
    /// Where each letter ends in `text`.
    ends: Vec<usize>,
}

impl Folded {
    fn new(letters: &[Letter], look_alikes: LookAlikes) -> Self {
        let mut folded = Self::default();
        for word in
            letters.chunk_by(|one, next| one.is_in_spaced_word() && next.is_in_spaced_word())
        {
            // A number by itself is no disguise.
            let reads_digits =
                look_alikes == LookAlikes::InUpperCase && word.iter().any(Letter::is_alphabetic);
            for letter in word {
                let as_letter = letter.digit_as_letter().filter(|_| reads_digits);
                folded.text += &as_letter.unwrap_or_else(|| letter.folded(look_alikes));
                folded.ends.push(folded.text.len());
            }
        }
        folded
    }

    fn all(letters: &[Letter], foldings: &[LookAlikes]) -> Vec<Self> {
        let mut all = Vec::from_iter(foldings.iter().map(|folding| Self::new(letters, *folding)));
        all.dedup();
        all
    }
}

impl WordList {
    fn new(entries: &[String], foldings: &'static [LookAlikes]) -> Self {
        let mut stems = Vec::new();
        let mut open_ends = Vec::new();
        for entry in entries {
            for Folded { text, .. } in Folded::all(&folding::letters(entry), foldings) {
                let word = text.trim();
                let stem = word.trim_matches('*');
                if !stem.is_empty() {
                    stems.push(stem.to_owned());
                    open_ends.push([word.starts_with('*'), word.ends_with('*')]);
                }
            }
        }
        Self { foldings, words: AhoCorasick::new(stems).expect("the list is limited"), open_ends }
    }

    /// Returns the letters of each word that is found.
    fn find(&self, letters: &[Letter]) -> Vec<Range<usize>> {
        let is_within_word = |at: usize| {
            (1..letters.len()).contains(&at)
                && letters[at - 1].is_in_spaced_word()
                && letters[at].is_in_spaced_word()
        };
        let mut found = Vec::new();
        for Folded { text, ends } in Folded::all(letters, self.foldings) {
            for hit in self.words.find_overlapping_iter(&text) {
                let [left, right] = self.open_ends[hit.pattern()];
                let first = ends.partition_point(|end| *end <= hit.start());
                let last = ends.partition_point(|end| *end < hit.end());
                let starts_whole = first == 0 && hit.start() == 0
                    || first > 0 && ends[first - 1] == hit.start() && !is_within_word(first);
                let ends_whole = ends[last] == hit.end() && !is_within_word(last + 1);
                if (left || starts_whole) && (right || ends_whole) {
                    found.push(first..last + 1);
                }
            }
        }
        found
    }
}

impl WordFilter {
    pub fn new(blocked: &[String], allowed: &[String]) -> Self {
        Self {
            blocked: WordList::new(blocked, DISGUISES),
            allowed: WordList::new(allowed, &[LookAlikes::Kept]),
        }
    }

    pub fn finds(&self, text: &str) -> bool {
        !self.blocked.open_ends.is_empty() && !self.blocked_in(&folding::letters(text)).is_empty()
    }

    /// Returns the text with an asterisk for each letter of a blocked word.
    pub fn mask(&self, text: &str) -> String {
        let letters = folding::letters(text);
        let mut shown = Vec::from_iter(letters.iter().map(|letter| &text[letter.place.clone()]));
        for word in self.blocked_in(&letters) {
            shown[word].fill("*");
        }
        shown.concat()
    }

    fn blocked_in(&self, letters: &[Letter]) -> Vec<Range<usize>> {
        let mut blocked = self.blocked.find(letters);
        if blocked.is_empty() || self.allowed.open_ends.is_empty() {
            return blocked;
        }
        // For each letter, this says how far an allowed word reaches that begins there or earlier.
        let mut reach = vec![0; letters.len()];
        for word in self.allowed.find(letters) {
            reach[word.start] = word.end.max(reach[word.start]);
        }
        for index in 1..reach.len() {
            reach[index] = reach[index].max(reach[index - 1]);
        }
        blocked.retain(|word| reach[word.start] < word.end);
        blocked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter(blocked: &[&str], allowed: &[&str]) -> WordFilter {
        let owned = |words: &[&str]| Vec::from_iter(words.iter().map(|word| word.to_string()));
        WordFilter::new(&owned(blocked), &owned(allowed))
    }

    /// A blocked word, the texts that have it, and the texts that do not.
    #[rustfmt::skip]
    const CASES: &[(&str, &[&str], &[&str])] = &[
        ("noob", &[
            "NOOB!", "ｎｏｏｂ", "𝐧𝐨𝐨𝐛", "no\u{fe0f}ob", "no\u{34f}ob", "no\u{e0020}ob", "no\u{ad}ob",
            "nооb", "NООВ", "ΝΟΟΒ", "n00b", "n\u{336}o\u{336}o\u{336}b\u{336}", "you\u{3164}noob",
            "no\u{301}\u{302}\u{303}ob", "\u{200b}noob", "你noob",
        ], &["noobs", "snoob", "no ob", "a\u{200b}noob"]),
        ("ass", &["you_ass", "これはassです"], &["class assist", ""]),
        (" Noob* ", &["noobs"], &["snoob"]),
        ("*", &[], &["any"]),
        ("bad  word", &["Bad\n\tword"], &["badword"]),
        ("*ass*", &["class"], &["as s", "αβ"]),
        ("lol", &["l0l"], &["101"]),
        ("porn", &["PORN"], &["pom-pom"]),
        ("ano", &["ANO"], &["año", "an\u{303}o"]),
        ("lồn", &["LỒN", "lo\u{302}\u{300}n"], &["lon"]),
        ("straße", &["STRASSE"], &[]),
        ("ibne", &["İBNE"], &[]),
        ("sık", &["SIK"], &[]),
        ("μαλάκας", &["ΜΑΛΑΚΑΣ", "μαλακας"], &[]),
        ("сука", &["СУКА", "CYKA", "су\u{301}ка", "cука"], &["сукно"]),
        ("ёж", &["еж", "ЁЖ"], &[]),
        ("мой", &["МОЙ"], &["мои"]),
        ("كلب", &["كـــلـب", "كَلْبٌ", "ﻛﻠﺐ"], &["كلبة"]),
        ("כלב", &["כֶּלֶב"], &["כלבה"]),
        ("मार", &["मार!", "मा\u{200d}र"], &["मार्ग", "मारा", "कुमार"]),
        ("मार*", &["मार्ग"], &["कुमार"]),
        ("バカ", &["ﾊﾞｶです", "おまえバカだ"], &["ハカ"]),
        ("ビル", &["ビル"], &["ビール"]),
        ("바보", &["너바보야", "\u{1107}\u{1161}\u{1107}\u{1169}"], &["바본"]),
        ("หมา", &["ไอ้หมาตัวนี้"], &["หม้า"]),
    ];

    #[test]
    fn a_word_is_found_in_every_disguise_and_another_word_is_not() {
        for (word, with, without) in CASES {
            let filter = filter(&[word], &[]);
            let missed = Vec::from_iter(with.iter().filter(|text| !filter.finds(text)));
            let mistaken = Vec::from_iter(without.iter().filter(|text| filter.finds(text)));
            assert!(missed.is_empty() && mistaken.is_empty(), "{word}: {missed:?} {mistaken:?}");
        }
    }

    #[test]
    fn an_allowed_word_covers_only_itself_and_a_mask_covers_each_letter() {
        let filter = filter(&["*ass*", "sik", "바보"], &["class*", "sık", "바보스럽"]);
        assert!(!filter.finds("CLASSES sık 바보스럽다"));
        assert_eq!(filter.mask("class, a\u{200b}ss! SIK 바보야 "), "class, ***! *** **야 ");
    }
}
