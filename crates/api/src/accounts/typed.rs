//! Emails, codes and handles as people type them. No I/O.

use email_address::{EmailAddress, Options};
use guildhall_model::{
    Error, Result,
    limits::{HANDLE_CHARS_MAX, HANDLE_CHARS_MIN},
    names::too_long,
};
use unicode_normalization::UnicodeNormalization;
use unicode_security::{RestrictionLevel, RestrictionLevelDetection};

/// Generous, and only there so that nothing long is normalised.
const TYPED_BYTES_MAX: usize = 1024;
/// Crockford's: no I, L, O or U.
const CODE_ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// In Unicode's compatibility form, without spaces or the invisible marks that come with pasting.
fn visible(field: &str, typed: &str) -> Result<String> {
    if typed.len() > TYPED_BYTES_MAX {
        return Err(too_long(field, typed.len(), TYPED_BYTES_MAX));
    }
    Ok(typed.nfkc().filter(|c| !c.is_whitespace() && !is_invisible(*c)).collect())
}

pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// The one spelling of an address, to which mail is also sent.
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
        .ok_or_else(|| Error::invalid_argument("email must be an address such as ada@example.com"))
}

/// Without its dashes, and with letters that look like digits read as those.
pub fn code(field: &str, typed: &str, chars: usize) -> Result<String> {
    let read = |c: char| match c.to_ascii_uppercase() {
        'O' => '0',
        'I' | 'L' => '1',
        other => other,
    };
    // The long vowel mark is what the dash key gives on a Japanese keyboard.
    let is_kept = |c: &char| c.is_alphanumeric() && *c != 'ー';
    let code = String::from_iter(visible(field, typed)?.chars().filter(is_kept).map(read));
    if code.len() != chars || !code.is_ascii() {
        return Err(Error::invalid_argument(format!(
            "{field} must have {chars} characters, apart from spaces and dashes"
        )));
    }
    Ok(code)
}

/// One character of a code for each random byte.
pub fn spell(random: &[u8]) -> String {
    random.iter().map(|byte| char::from(CODE_ALPHABET[usize::from(byte % 32)])).collect()
}

pub fn in_groups(code: &str, size: usize) -> String {
    Vec::from_iter((0..code.len()).step_by(size).map(|start| &code[start..start + size])).join("-")
}

pub struct Handle {
    pub shown: String,
    /// The same for all that differ only in case or Unicode form.
    pub folded: String,
}

pub fn handle(typed: &str) -> Result<Handle> {
    if typed.trim().contains(char::is_whitespace) {
        return Err(Error::invalid_argument("handle cannot contain a space"));
    }
    let shown = visible("handle", typed)?.trim_start_matches('@').nfkc().collect::<String>();
    if !(HANDLE_CHARS_MIN..=HANDLE_CHARS_MAX).contains(&shown.chars().count()) {
        return Err(Error::invalid_argument(format!(
            "handle must have {HANDLE_CHARS_MIN} to {HANDLE_CHARS_MAX} characters"
        )));
    }
    // Unicode's profile for identifiers, which keeps a Cyrillic "а" out of a Latin name.
    if !shown.as_str().check_restriction_level(RestrictionLevel::HighlyRestrictive)
        || shown.contains(|c: char| c.is_ascii_punctuation() && !"_-.".contains(c))
    {
        return Err(Error::invalid_argument(
            "handle may have only letters of one script, digits, \"_\", \"-\" and \".\"",
        ));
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
        for typed in ["01AB-CD", " o l ab–cd ", "ＯＩａｂーｃｄ", "01ab_cd."] {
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
        assert_ne!(folded("zoe"), folded("zoë"));
        assert_eq!(handle("さくら_Ace9").unwrap().shown, "さくら_Ace9");
        for typed in ["a", "\u{430}da", "a b", "<b>", "a'b:c", "🙂🙂", &"a".repeat(33)] {
            assert!(handle(typed).is_err(), "{typed}");
        }
    }
}
