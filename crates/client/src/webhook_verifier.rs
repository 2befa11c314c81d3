//! A game's server uses this module to verify the requests to its hook and its webhook. They are
//! signed as the Standard Webhooks specification says.

use std::time::Duration;

use aws_lc_rs::hmac;
use data_encoding::BASE64;
use guildhall_env::Env;
use guildhall_model::{
    Error, Result, Timestamp,
    proto::{HookRequest, WebhookBatch, WebhookEvent},
};
use http::HeaderMap;
use serde::de::DeserializeOwned;

/// A request's timestamp may be this far from the clock, either way. This limits replays.
const TOLERANCE: Duration = Duration::from_secs(5 * 60);

/// A `WebhookVerifier` checks that a request to a game's hook or webhook comes from Guildhall.
///
/// The hook and the webhook have different secrets, so make a verifier for each. It calls no server.
///
/// ```
/// use guildhall_client::{HeaderMap, Result, WebhookVerifier, proto::HookResponse};
///
/// fn answer(verifier: &WebhookVerifier, headers: &HeaderMap, body: &[u8]) -> Result<HookResponse> {
///     let request = verifier.verify_hook(headers, body)?;
///     let is_allowed = !request.text.contains("free gold");
///     Ok(HookResponse { allow: Some(is_allowed), ..Default::default() })
/// }
/// ```
#[derive(Clone)]
pub struct WebhookVerifier {
    key: hmac::Key,
    env: Env,
}

impl WebhookVerifier {
    /// Creates a verifier from a secret such as `whsec_…`.
    ///
    /// Fails with `InvalidArgument` if the secret has another form.
    pub fn new(secret: &str) -> Result<Self> {
        Self::with_env(secret, Env::system())
    }

    /// Creates a verifier that takes its clock from `env`.
    pub fn with_env(secret: &str, env: Env) -> Result<Self> {
        let malformed = || Error::invalid_argument("the secret must be \"whsec_\" and then base64");
        let encoded = secret.trim().strip_prefix("whsec_").ok_or_else(malformed)?;
        let key = BASE64.decode(encoded.as_bytes()).map_err(|_| malformed())?;
        if key.is_empty() {
            return Err(malformed());
        }
        Ok(Self { key: hmac::Key::new(hmac::HMAC_SHA256, &key), env })
    }

    /// Checks a request to a hook, and returns what it asks. Give the body exactly as it came.
    ///
    /// Fails with `Unauthenticated` if no signature fits, or if the request's timestamp is over five
    /// minutes from this machine's clock. Fails with `InvalidArgument` if the body cannot be read.
    pub fn verify_hook(&self, headers: &HeaderMap, body: &[u8]) -> Result<HookRequest> {
        self.check_signature(headers, body, self.env.now())?;
        parse(body)
    }

    /// Checks a request to a webhook, and returns its one event or all the events of its batch.
    ///
    /// An event may come more than once, so skip an `id` that you have seen. The errors are the same
    /// as those of [`Self::verify_hook`].
    pub fn verify_webhook(&self, headers: &HeaderMap, body: &[u8]) -> Result<Vec<WebhookEvent>> {
        self.check_signature(headers, body, self.env.now())?;
        let batch: WebhookBatch = parse(body)?;
        // A batch is never empty, so a body without `events` is a single event.
        if batch.events.is_empty() { Ok(vec![parse(body)?]) } else { Ok(batch.events) }
    }

    fn check_signature(&self, headers: &HeaderMap, body: &[u8], now: Timestamp) -> Result<()> {
        let id = header(headers, "webhook-id")?;
        let timestamp = header(headers, "webhook-timestamp")?;
        let signatures = header(headers, "webhook-signature")?;

        let is_recent = |seconds: i64| seconds.abs_diff(now / 1_000_000) <= TOLERANCE.as_secs();
        if !timestamp.parse().is_ok_and(is_recent) {
            return Err(Error::unauthenticated(
                "the request's timestamp is too far from the clock",
            ));
        }

        let mut signed = format!("{id}.{timestamp}.").into_bytes();
        signed.extend_from_slice(body);
        let expected = hmac::sign(&self.key, &signed);
        let fits = |signature: Vec<u8>| {
            aws_lc_rs::constant_time::verify_slices_are_equal(&signature, expected.as_ref()).is_ok()
        };
        if !signatures.split(' ').filter_map(decode_signature).any(fits) {
            return Err(Error::unauthenticated("the request's signature does not fit the secret"));
        }
        Ok(())
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Result<&'a str> {
    let value = headers.get(name).and_then(|value| value.to_str().ok());
    value.ok_or_else(|| Error::unauthenticated(format!("the request has no header {name}")))
}

/// Returns `None` for a signature that is malformed, or is of another version.
fn decode_signature(signature: &str) -> Option<Vec<u8>> {
    let encoded = signature.strip_prefix("v1,")?;
    BASE64.decode(encoded.as_bytes()).ok()
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body)
        .map_err(|error| Error::invalid_argument(format!("the body cannot be read: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    // These values are the published test vector of Standard Webhooks.
    const SECRET: &str = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
    const ID: &str = "msg_p5jXN8AQM9LWM0D4loKWxJek";
    const SECONDS: i64 = 1_614_265_330;
    const BODY: &str = r#"{"test": 2432232314}"#;
    const SIGNATURE: &str = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";

    fn verifier() -> WebhookVerifier {
        WebhookVerifier::new(SECRET).unwrap()
    }

    fn headers(seconds: i64, signatures: &str) -> HeaderMap {
        let mut headers = HeaderMap::new();
        headers.insert("webhook-id", ID.parse().unwrap());
        headers.insert("webhook-timestamp", seconds.to_string().parse().unwrap());
        headers.insert("webhook-signature", signatures.parse().unwrap());
        headers
    }

    fn accepts(headers: &HeaderMap, body: &str, now_seconds: i64) -> bool {
        verifier().check_signature(headers, body.as_bytes(), now_seconds * 1_000_000).is_ok()
    }

    fn signed_now(body: &str) -> HeaderMap {
        let verifier = verifier();
        let seconds = verifier.env.now() / 1_000_000;
        let signature = hmac::sign(&verifier.key, format!("{ID}.{seconds}.{body}").as_bytes());
        headers(seconds, &format!("v1,{}", BASE64.encode(signature.as_ref())))
    }

    #[test]
    fn the_test_vector_is_accepted_for_five_minutes_either_way() {
        let headers = headers(SECONDS, SIGNATURE);
        for (offset, is_accepted) in [(-301, false), (-300, true), (300, true), (301, false)] {
            assert_eq!(accepts(&headers, BODY, SECONDS + offset), is_accepted, "{offset}");
        }
    }

    #[test]
    fn a_changed_or_incomplete_request_is_refused() {
        assert!(!accepts(&headers(SECONDS, SIGNATURE), "{}", SECONDS));
        for seconds in [SECONDS + 1, i64::MIN, i64::MAX] {
            assert!(!accepts(&headers(seconds, SIGNATURE), BODY, SECONDS));
        }
        for name in ["webhook-id", "webhook-timestamp", "webhook-signature"] {
            let mut headers = headers(SECONDS, SIGNATURE);
            headers.remove(name);
            assert!(!accepts(&headers, BODY, SECONDS), "{name}");
        }
    }

    #[test]
    fn one_of_several_signatures_is_enough() {
        let wrong = format!("v1, v1,AAAA v1,? {}", SIGNATURE.replace("v1,", "v2,"));
        assert!(!accepts(&headers(SECONDS, &wrong), BODY, SECONDS));
        assert!(accepts(&headers(SECONDS, &format!("{wrong} {SIGNATURE}")), BODY, SECONDS));
    }

    #[test]
    fn a_malformed_secret_is_refused() {
        for secret in ["", "whsec_", "whsec_?", "AAAA"] {
            assert!(WebhookVerifier::new(secret).is_err(), "{secret}");
        }
    }

    #[test]
    fn a_hook_gives_its_request() {
        let body = r#"{"point": "chat.send", "text": "Olá", "newField": 1}"#;
        let request = verifier().verify_hook(&signed_now(body), body.as_bytes()).unwrap();
        assert_eq!(request.text, "Olá");
        assert!(verifier().verify_hook(&signed_now("{}"), body.as_bytes()).is_err());
    }

    #[test]
    fn a_webhook_gives_one_event_or_a_batch() {
        let ids = |body: &str| {
            let events = verifier().verify_webhook(&signed_now(body), body.as_bytes()).unwrap();
            Vec::from_iter(events.into_iter().map(|event| event.id))
        };
        assert_eq!(ids(r#"{"id": "a", "time": "1"}"#), ["a"]);
        assert_eq!(ids(r#"{"events": [{"id": "a"}, {"id": "b"}]}"#), ["a", "b"]);
        assert!(verifier().verify_webhook(&signed_now("{}"), br#"{"id": "a"}"#).is_err());
    }
}
