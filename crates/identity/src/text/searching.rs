//! The words by which a name is found. Unlike a word filter, a search ignores every accent.

use unicode_normalization::UnicodeNormalization;

use super::folding::{self, Letter, LookAlikes};

/// Unicode composes these marks with Latin, Greek and Cyrillic letters.
const ACCENTS: std::ops::RangeInclusive<char> = '\u{300}'..='\u{36f}';

/// Returns a letter in lower case and without accents.
fn plain(letter: &Letter) -> String {
    let folded = letter.folded(LookAlikes::Kept);
    // These letters are typed as plain ones on other keyboards, but Unicode does not decompose them.
    let spelling = match folded.as_str() {
        "ø" => "o",
        "ł" => "l",
        "đ" | "ð" => "d",
        "ı" => "i",
        "ħ" => "h",
        "æ" => "ae",
        "œ" => "oe",
        _ => return folded.nfd().filter(|c| !ACCENTS.contains(c)).nfc().collect(),
    };
    spelling.into()
}

/// Splits a text into its runs of letters and digits, each in its plain form.
pub fn search_words(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    for letter in folding::letters(text).iter().map(plain) {
        let last = words.last_mut().expect("it is never empty");
        if letter.starts_with(char::is_alphanumeric) {
            last.push_str(&letter);
        } else if !last.is_empty() && !["'", "’"].contains(&letter.as_str()) {
            words.push(String::new());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Returns each ending of a run at which a word may start. In a script without spaces, such as
/// Chinese, a word may start at any letter.
pub fn word_starts(run: &str) -> Vec<&str> {
    if run.is_ascii() {
        return vec![run];
    }
    let mut is_within_word = false;
    let mut starts = Vec::new();
    for letter in folding::letters(run) {
        let is_spaced = letter.is_in_spaced_word();
        if !(is_within_word && is_spaced) {
            starts.push(&run[letter.place.start..]);
        }
        is_within_word = is_spaced;
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_punctuation_do_not_matter() {
        for typed in ["Les Éclairs d’Été", "LES E\u{301}CLAIRS D'ETE", "-=les_eclairs dete=-"]
        {
            assert_eq!(search_words(typed), ["les", "eclairs", "dete"]);
        }
        assert_eq!(
            search_words("Łódź Straße ØL İstanbul ıspanak"),
            search_words("lodz strasse ol istanbul ispanak")
        );
        assert_eq!(search_words("ΆΡΗΣ ＡＢ 🔥"), search_words("αρης ab"));
    }

    #[test]
    fn a_word_may_start_at_any_letter_of_a_script_without_spaces() {
        assert_eq!(word_starts("龍騎士abc"), ["龍騎士abc", "騎士abc", "士abc", "abc"]);
        assert_eq!(word_starts("драконы"), ["драконы"]);
    }
}
