//! Emails, codes and handles as people type them. No I/O.

use email_address::{EmailAddress, Options};
use guildhall_core::prelude::*;
use unicode_normalization::UnicodeNormalization;
use unicode_security::{RestrictionLevel, RestrictionLevelDetection};

use crate::text::{
    self,
    folding::{DISGUISES, LookAlikes, fold},
};

const HANDLE_CHARS_MIN: usize = 2;
const HANDLE_CHARS_MAX: usize = 32;
/// This is generous. It is only there so that nothing long is normalised.
const TYPED_BYTES_MAX: usize = 1024;
/// This is Crockford's alphabet, which has no I, L, O or U.
const CODE_ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// Returns the text in Unicode's compatibility form, without spaces or the invisible marks that come
/// with pasting.
fn visible(field: &str, typed: &str) -> Result<String> {
    check_size(field, typed, TYPED_BYTES_MAX)?;
    Ok(typed.nfkc().filter(|c| !c.is_whitespace() && !text::is_ignorable(*c)).collect())
}

/// Returns the one spelling of an address. Mail is sent to that spelling too.
pub fn email(typed: &str) -> Result<String> {
    let typed = visible("email", typed)?.to_lowercase();
    let options =
        Options::default().with_required_tld().without_display_text().without_domain_literal();
    (typed.rsplit_once('@'))
        .filter(|(name, _)| !name.contains(|c: char| c == '"' || c.is_control()))
        .and_then(|(name, domain)| {
            Some(format!("{name}@{}", idna::domain_to_ascii_strict(domain).ok()?))
        })
        .filter(|address| EmailAddress::parse_with_options(address, options).is_ok())
        .ok_or_else(|| {
            refusal!(
                invalid_argument,
                BadFormat { field: "email" },
                "email must be an address such as ada@example.com"
            )
        })
}

/// Returns a code without its dashes. Letters that look like digits are read as those digits.
pub fn code(field: &str, typed: &str, chars: usize) -> Result<String> {
    let read = |c: char| match as_ascii(c).to_ascii_uppercase() {
        'O' => '0',
        'I' | 'L' => '1',
        other => other,
    };
    // The long vowel mark is what the dash key gives on a Japanese keyboard.
    let is_kept = |c: &char| c.is_alphanumeric() && *c != 'ー';
    let code = String::from_iter(visible(field, typed)?.chars().filter(is_kept).map(read));
    if code.len() != chars || !code.is_ascii() {
        bail!(
            invalid_argument,
            OutOfRange { field: field, min: chars, max: chars },
            "{field} must have {chars} characters, apart from spaces and dashes"
        );
    }
    Ok(code)
}

/// Returns the digit or the Latin letter that a character from another keyboard stands for.
fn as_ascii(c: char) -> char {
    if let Some(digit) = text::digit(c) {
        return char::from_digit(digit, 10).unwrap_or(c);
    }
    let folded = fold(&c.to_string(), LookAlikes::InUpperCase);
    folded.nfd().next().filter(char::is_ascii_alphanumeric).unwrap_or(c)
}

/// Returns one character of a code for each random byte.
pub fn spell(random: &[u8]) -> String {
    random.iter().map(|byte| char::from(CODE_ALPHABET[usize::from(byte % 32)])).collect()
}

pub fn in_groups(code: &str, size: usize) -> String {
    Vec::from_iter((0..code.len()).step_by(size).map(|start| &code[start..start + size])).join("-")
}

pub struct Handle {
    pub shown: String,
    /// This is the same for all handles that differ only in case or Unicode form.
    pub folded: String,
}

impl Handle {
    /// Returns the other folded handles that this one can be mistaken for. One in ASCII has none,
    /// since theirs lead to it.
    pub fn look_alikes(&self) -> BTreeSet<String> {
        let all = DISGUISES.iter().map(|disguise| fold(&self.folded, *disguise));
        all.filter(|other| *other != self.folded).collect()
    }

    /// Returns the folded Cyrillic and Greek handles that look like this one.
    pub fn in_other_scripts(&self) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        for alphabet in ['а'..='џ', 'α'..='ω'] {
            for disguise in DISGUISES {
                let replace = |latin: char| {
                    let is_alike = |c: &char| fold(&c.to_string(), *disguise) == latin.to_string();
                    if latin.is_alphabetic() {
                        alphabet.clone().find(is_alike)
                    } else {
                        Some(latin)
                    }
                };
                found.extend(self.folded.chars().map(replace).collect::<Option<String>>());
            }
        }
        found.remove(&self.folded);
        found
    }
}

pub fn handle(typed: &str) -> Result<Handle> {
    if typed.trim().contains(char::is_whitespace) {
        bail!(invalid_argument, BadFormat { field: "handle" }, "handle cannot contain a space");
    }
    let shown = visible("handle", typed)?.trim_start_matches('@').nfkc().collect::<String>();
    if !(HANDLE_CHARS_MIN..=HANDLE_CHARS_MAX).contains(&shown.chars().count()) {
        bail!(
            invalid_argument,
            OutOfRange { field: "handle", min: HANDLE_CHARS_MIN, max: HANDLE_CHARS_MAX },
            "handle must have {HANDLE_CHARS_MIN} to {HANDLE_CHARS_MAX} characters"
        );
    }
    // Unicode's profile for identifiers keeps a Cyrillic "а" out of a Latin name.
    if !shown.as_str().check_restriction_level(RestrictionLevel::HighlyRestrictive)
        || shown.contains(|c: char| c.is_ascii_punctuation() && !"_-.".contains(c))
    {
        bail!(
            invalid_argument,
            BadFormat { field: "handle" },
            "handle may have only letters of one script, digits, \"_\", \"-\" and \".\""
        );
    }
    let folded = caseless::default_case_fold_str(&shown.nfd().collect::<String>()).nfkc().collect();
    Ok(Handle { shown, folded })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_email_has_one_spelling() {
        for typed in [" Ada@Example.COM\n", "ada @ example.com", "\u{200e}ａｄａ＠example。com"]
        {
            assert_eq!(email(typed).unwrap(), "ada@example.com");
        }
        assert_eq!(email("a-b+c@Bücher.de").unwrap(), "a-b+c@xn--bcher-kva.de");
        for typed in [
            "",
            "ada",
            "ada@localhost",
            "a@b.com,c@d.com",
            "Ada <a@b.com>",
            "a@[127.0.0.1]",
            "a@b.com\r\nBcc: c@d.com",
            "\"a\"@b.com",
        ] {
            assert!(email(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn a_code_is_read_whatever_its_case_spaces_and_dashes() {
        for typed in ["01AB-CD", " o l ab–cd ", "ＯＩａｂーｃｄ", "01ab_cd.", "٠۱авсd", "०ıΑβCＤ"]
        {
            assert_eq!(code("code", typed, 6).unwrap(), "01ABCD");
        }
        assert!(["01ABC", "01ABCDE", "01ABЖ"].iter().all(|typed| code("code", typed, 6).is_err()));
    }

    #[test]
    fn handles_that_differ_in_case_or_form_are_the_same() {
        let folded = |typed| handle(typed).unwrap().folded;
        for (one, other) in [
            ("Straße", "STRASSE"),
            ("Zoë", "zoe\u{308}"),
            ("@Ada ", "ＡＤＡ"),
            ("ΟΔΟΣ", "οδοσ"),
            ("ﬁn", "FIN"),
        ] {
            assert_eq!(folded(one), folded(other));
        }
        assert!(handle("АСЕ").unwrap().look_alikes().contains("ace"));
        assert!(handle("Ace").unwrap().in_other_scripts().contains("асе"));
        assert_ne!(folded("zoe"), folded("zoë"));
        assert_eq!(handle("さくら_Ace9").unwrap().shown, "さくら_Ace9");
        for typed in ["a", "\u{430}da", "a b", "<b>", "a'b:c", "🙂🙂", &"a".repeat(33)] {
            assert!(handle(typed).is_err(), "{typed}");
        }
    }
}
