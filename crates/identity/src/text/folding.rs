//! Folding makes texts equal that a reader takes for the same: they differ only in case, in Unicode
//! form, in invisible characters, in optional marks, or in letters that look alike.

use std::ops::Range;

use caseless::Caseless;
use icu_properties::{
    CodePointMapData,
    props::{GraphemeClusterBreak, JoiningType, LineBreak, Script},
};
use unicode_normalization::{UnicodeNormalization, char::compose};

use super::{is_ignorable, is_mark};

/// No language puts more marks than this on a Latin letter. More are only decoration.
const ACCENTS_MAX: usize = 2;
/// In Turkish, the capital of "i" keeps its dot.
const DOT_ABOVE: char = '\u{307}';

/// Letters look like different ones in upper and in lower case, so one folding cannot cover both.
#[derive(Clone, Copy, PartialEq)]
pub enum LookAlikes {
    Kept,
    InLowerCase,
    InUpperCase,
}

pub const DISGUISES: &[LookAlikes] = &[LookAlikes::InLowerCase, LookAlikes::InUpperCase];

/// One letter with its marks, or any other character.
pub struct Letter {
    /// Where it is in the original text.
    pub place: Range<usize>,
    /// It is in Unicode's composed compatibility form, without optional marks.
    text: String,
}

fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}

/// Whether a character only draws out the line between two joined letters, as the Arabic tatweel does.
fn is_stretching(c: char) -> bool {
    CodePointMapData::<JoiningType>::new().get(c) == JoiningType::JoinCausing
}

fn continues_a_letter(c: char) -> bool {
    use GraphemeClusterBreak as Break;
    is_mark(c)
        || [Break::Extend, Break::V, Break::T].contains(&CodePointMapData::<Break>::new().get(c))
}

/// Whether writers leave a mark out at will. Any other mark makes another word, as in "año" or "मार्ग".
fn is_optional(mark: char, letter: char, marks: usize) -> bool {
    match script(mark) {
        Script::Arabic | Script::Hebrew | Script::Syriac | Script::Cyrillic => true,
        // These are the accents that all scripts share. A language's own are those that Unicode
        // composes with their letter.
        Script::Inherited => {
            marks > ACCENTS_MAX
                || compose(letter, mark).is_none()
                || [Script::Greek, Script::Arabic].contains(&script(letter))
                || ['е', 'Е'].contains(&letter)
                || (letter, mark) == ('I', DOT_ABOVE)
        }
        _ => false,
    }
}

fn without_optional_marks(cluster: &str) -> String {
    if cluster.is_ascii() {
        return cluster.into();
    }
    let decomposed = || cluster.chars().filter(|c| !is_ignorable(*c)).nfkd();
    let marks = decomposed().filter(|c| is_mark(*c)).count();
    let mut letter = ' ';
    let mut kept = String::new();
    for c in decomposed().filter(|c| !is_stretching(*c)) {
        if !is_mark(c) {
            letter = c;
        } else if is_optional(c, letter, marks) {
            continue;
        }
        kept.push(c);
    }
    kept.nfc().collect()
}

/// Splits a text into letters. A run of spaces counts as one.
pub fn letters(text: &str) -> Vec<Letter> {
    let mut places = Vec::<Range<usize>>::new();
    let mut is_after_space = false;
    for (start, c) in text.char_indices() {
        let end = start + c.len_utf8();
        // A Hangul filler is ignorable, but is drawn as a space.
        let is_space = c.is_whitespace() || is_ignorable(c) && c.is_alphabetic();
        let is_skipped = !c.is_ascii() && (is_ignorable(c) || is_stretching(c));
        let belongs_to_last =
            if is_space { is_after_space } else { is_skipped || continues_a_letter(c) };
        match places.last_mut() {
            Some(last) if belongs_to_last => last.end = end,
            _ => {
                places.push(start..end);
                is_after_space = is_space;
            }
        }
    }
    let letter = |place: Range<usize>| {
        let cluster = &text[place.clone()];
        let is_space = cluster.contains(char::is_whitespace);
        Letter { text: if is_space { " ".into() } else { without_optional_marks(cluster) }, place }
    };
    places.into_iter().map(letter).collect()
}

/// Returns the letters that Unicode says a character can be mistaken for.
fn looks_like(c: char) -> Vec<char> {
    // Unicode's data would also make "m" equal to "rn", and one Korean syllable a part of another.
    if c.is_ascii_alphabetic() || !c.is_alphanumeric() || is_mark(c) || script(c) == Script::Hangul
    {
        return vec![c];
    }
    unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).nfc().collect()
}

/// Returns a text in folded case, with its look-alikes replaced. Digits are kept.
pub fn fold(text: &str, look_alikes: LookAlikes) -> String {
    let lower = text.chars().default_case_fold();
    let replace = |c: char| if c.is_ascii() { vec![c] } else { looks_like(c) };
    match look_alikes {
        _ if text.is_ascii() => text.to_ascii_lowercase(),
        LookAlikes::Kept => lower.nfc().collect(),
        LookAlikes::InLowerCase => {
            lower.flat_map(replace).flat_map(char::to_lowercase).nfc().collect()
        }
        LookAlikes::InUpperCase => {
            let upper = text.chars().flat_map(char::to_uppercase);
            upper.flat_map(replace).flat_map(char::to_lowercase).nfc().collect()
        }
    }
}

impl Letter {
    pub fn folded(&self, look_alikes: LookAlikes) -> String {
        fold(&self.text, look_alikes)
    }

    /// Returns the letter that a digit looks like, as in "n00b".
    pub fn digit_as_letter(&self) -> Option<String> {
        let digit = self.text.chars().next().filter(char::is_ascii_digit)?;
        Some(looks_like(digit).into_iter().default_case_fold().collect())
    }

    pub fn is_alphabetic(&self) -> bool {
        self.text.starts_with(char::is_alphabetic)
    }

    /// Whether it is part of a word, in a script that puts spaces between words. Korean is not
    /// counted as one, since it joins its particles to the word.
    pub fn is_in_spaced_word(&self) -> bool {
        let unspaced = [
            LineBreak::ComplexContext,
            LineBreak::Ideographic,
            LineBreak::ConditionalJapaneseStarter,
            LineBreak::Nonstarter,
            LineBreak::Aksara,
        ];
        self.text.starts_with(|c: char| {
            c.is_alphanumeric()
                && script(c) != Script::Hangul
                && !unspaced.contains(&CodePointMapData::<LineBreak>::new().get(c))
        })
    }
}
