//! Text in every script: names, emoji, and finding words. All of it rests on Unicode's own data.
//! No I/O.

pub mod folding;
mod searching;
mod word_filter;

use guildhall_core::prelude::*;
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{
        BidiClass, DefaultIgnorableCodePoint, Emoji, EmojiModifier, EmojiPresentation,
        GeneralCategory, GeneralCategoryGroup,
    },
};

pub use self::{
    searching::{search_words, word_starts},
    word_filter::WordFilter,
};

/// Unicode has no property for this symbol, which is drawn as a space.
const BLANK_BRAILLE_PATTERN: char = '\u{2800}';
const TEXT_SELECTOR: char = '\u{fe0e}';
const EMOJI_SELECTOR: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';

/// Whether a character is drawn as nothing, such as a joiner or a variation selector.
pub fn is_ignorable(c: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

fn is_mark(c: char) -> bool {
    GeneralCategoryGroup::Mark.contains(category(c))
}

/// Returns the value of a decimal digit of any script.
pub fn digit(c: char) -> Option<u32> {
    let categories = CodePointMapData::<GeneralCategory>::new();
    let mut ranges = categories.iter_ranges_for_value(GeneralCategory::DecimalNumber);
    // Unicode promises that each script's digits are in a row, from zero to nine.
    ranges.find(|range| range.contains(&c.into())).map(|range| (u32::from(c) - range.start()) % 10)
}

/// Whether a character changes the direction of the text after it, until another one ends that.
fn steers_direction(c: char) -> bool {
    [
        BidiClass::LeftToRightEmbedding,
        BidiClass::RightToLeftEmbedding,
        BidiClass::LeftToRightOverride,
        BidiClass::RightToLeftOverride,
        BidiClass::PopDirectionalFormat,
        BidiClass::LeftToRightIsolate,
        BidiClass::RightToLeftIsolate,
        BidiClass::FirstStrongIsolate,
        BidiClass::PopDirectionalIsolate,
    ]
    .contains(&CodePointMapData::<BidiClass>::new().get(c))
}

/// Whether a text has nothing that can be seen.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| {
        c.is_whitespace()
            || c == BLANK_BRAILLE_PATTERN
            || is_ignorable(c)
            || is_mark(c)
            || category(c) == GeneralCategory::Format
    })
}

/// Checks the name of a player, a room or a team. Returns it without what could disturb the text
/// around it. An empty name stays empty.
pub fn name(field: &str, typed: &str) -> Result<String> {
    if typed.chars().count() > DISPLAY_NAME_CHARS_MAX {
        bail!(
            invalid_argument,
            TooLong { field: field, limit: DISPLAY_NAME_CHARS_MAX, unit: "characters" },
            "{field} is limited to {DISPLAY_NAME_CHARS_MAX} characters"
        );
    }
    if typed.contains(char::is_control) {
        bail!(invalid_argument, BadFormat { field: field }, "{field} contains a control character");
    }
    if !typed.is_empty() && is_blank(typed) {
        bail!(invalid_argument, Required { field: field }, "{field} has nothing that can be seen");
    }
    let on_one_line = |c| match category(c) {
        GeneralCategory::LineSeparator | GeneralCategory::ParagraphSeparator => ' ',
        _ => c,
    };
    Ok(typed.chars().filter(|c| !steers_direction(*c)).map(on_one_line).collect())
}

/// Checks a language tag, which may be empty. Returns it in the usual spelling, such as "pt-BR".
pub fn language(field: &str, typed: &str) -> Result<String> {
    if typed.is_empty() {
        return Ok(String::new());
    }
    let spell = |(index, part): (usize, &str)| match (index, part.len()) {
        _ if !part.bytes().all(|byte| byte.is_ascii_alphanumeric()) => None,
        (0, 2..=3) | (1..=3, 3 | 5..=8) => Some(part.to_ascii_lowercase()),
        (1..=3, 2) => Some(part.to_ascii_uppercase()),
        (1..=3, 4) => Some(part[..1].to_ascii_uppercase() + &part[1..].to_ascii_lowercase()),
        _ => None,
    };
    match typed.split(['-', '_']).enumerate().map(spell).collect::<Option<Vec<_>>>() {
        Some(parts) => Ok(parts.join("-")),
        None => bail!(
            invalid_argument,
            BadFormat { field: field },
            "{field} must be a language tag, such as \"de\" or \"pt-BR\""
        ),
    }
}

/// Returns the one spelling of an emoji, which Unicode calls fully qualified. Keyboards differ in the
/// variation selectors that they send.
pub fn emoji(typed: &str) -> String {
    let mut chars =
        typed.chars().filter(|c| ![TEXT_SELECTOR, EMOJI_SELECTOR].contains(c)).peekable();
    let mut qualified = String::new();
    while let Some(c) = chars.next() {
        qualified.push(c);
        let next = chars.peek().copied().unwrap_or_default();
        let is_text_by_default = CodePointSetData::new::<Emoji>().contains(c)
            && !CodePointSetData::new::<EmojiPresentation>().contains(c);
        let has_skin_tone = CodePointSetData::new::<EmojiModifier>().contains(next);
        // A digit is an emoji only on a key.
        if is_text_by_default && !has_skin_tone && (!c.is_ascii() || next == KEYCAP) {
            qualified.push(EMOJI_SELECTOR);
        }
    }
    qualified
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_must_show_something_and_cannot_turn_the_text_around_it() {
        for blank in ["\u{3164}", "\u{2800}", "\u{200b}", "   ", "\u{3000}\u{301}", "\u{202e}"] {
            assert_eq!(Reason::of(&name("name", blank).unwrap_err()), Some(Reason::Required));
        }
        assert_eq!(name("name", "\u{202e}Ada\u{2067}\u{2028}x").unwrap(), "Ada x");
        for kept in ["", "Ada", "می\u{200c}خواهم", "👩\u{200d}🚀", "मार्ग", "❤\u{fe0f}"]
        {
            assert_eq!(name("name", kept).unwrap(), kept);
        }
    }

    #[test]
    fn an_emoji_has_one_spelling() {
        for qualified in
            ["👍", "❤\u{fe0f}", "1\u{fe0f}\u{20e3}", "☝🏽", "🏳\u{fe0f}\u{200d}🌈", "gg2"]
        {
            let bare = qualified.replace(EMOJI_SELECTOR, "");
            for typed in [qualified, &bare, &format!("{bare}\u{fe0f}")] {
                assert_eq!(emoji(typed), qualified);
            }
        }
    }

    #[test]
    fn digits_of_every_script_have_their_values() {
        assert_eq!(['7', '٧', '۷', '७', '๗', '𝟟', 'x'].map(digit)[..6], [Some(7); 6]);
        assert_eq!(digit('x'), None);
    }
}
