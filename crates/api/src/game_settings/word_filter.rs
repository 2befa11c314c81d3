//! Finding blocked words, whatever their case or Unicode form. No I/O.

use aho_corasick::AhoCorasick;
use unicode_normalization::UnicodeNormalization;
use unicode_script::{Script, UnicodeScript};

use crate::accounts::typed::is_invisible;

pub struct WordFilter {
    words: AhoCorasick,
    /// For each word, whether it may go on to the left, and to the right.
    open_ends: Vec<[bool; 2]>,
}

impl WordFilter {
    pub fn new(words: &[String]) -> Self {
        let parse = |word: &String| {
            let word = fold(word);
            Some((word.trim_matches('*').to_owned(), [word.starts_with('*'), word.ends_with('*')]))
                .filter(|(stem, _)| !stem.is_empty())
        };
        let (stems, open_ends): (Vec<_>, Vec<_>) = words.iter().filter_map(parse).unzip();
        Self { words: AhoCorasick::new(stems).expect("the list is limited"), open_ends }
    }

    pub fn finds(&self, text: &str) -> bool {
        if self.open_ends.is_empty() {
            return false;
        }
        let text = fold(text);
        let is_within_word = |at: usize| {
            text[..at].ends_with(is_spaced_letter) && text[at..].starts_with(is_spaced_letter)
        };
        self.words.find_overlapping_iter(&text).any(|found| {
            let [left, right] = self.open_ends[found.pattern()];
            (left || !is_within_word(found.start())) && (right || !is_within_word(found.end()))
        })
    }
}

fn fold(text: &str) -> String {
    let visible = String::from_iter(text.chars().filter(|c| !is_invisible(*c)).nfkc());
    Vec::from_iter(caseless::default_case_fold_str(&visible).split_whitespace()).join(" ")
}

/// In the other scripts, no space says where a word ends.
fn is_spaced_letter(c: char) -> bool {
    use Script::{Han, Hangul, Hiragana, Katakana, Khmer, Lao, Myanmar, Thai};
    c.is_alphanumeric()
        && ![Han, Hangul, Hiragana, Katakana, Khmer, Lao, Myanmar, Thai].contains(&c.script())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_are_found_in_any_form_and_parts_only_where_asked() {
        let filter =
            WordFilter::new(&["ass", " Noob* ", "free  gold", "バカ", "*"].map(String::from));
        for text in [
            "ASS!",
            "you_ass",
            "ａｓｓ",
            "a\u{200b}ss",
            "noobs",
            "Free\ngold",
            "おいﾊﾞｶだ",
            "これはassです",
        ] {
            assert!(filter.finds(text), "{text}");
        }
        for text in ["class assist", "snoob", "", "free golden", "バス"] {
            assert!(!filter.finds(text), "{text}");
        }
    }
}
