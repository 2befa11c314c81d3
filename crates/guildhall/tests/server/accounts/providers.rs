use serde_json::json;

use crate::harness::*;

fn sign_in(server: &Server, token: &str, nonce: &str) -> Result<String, String> {
    let request = json!({"game": "arena", "idToken": token, "nonce": nonce});
    server
        .call("", "AccountService/SignInProvider", request)
        .map(|tokens| string(&tokens["playerId"]))
}

#[test]
fn a_providers_keys_are_cached_and_followed_through_a_rotation() {
    let provider = Provider::start();
    let server = Server::with(&[&provider.flag()]);
    server.game("arena");
    let ada = server.guest("arena", "ada");
    let token = provider.token("ada", json!({}));
    provider.state.lock().is_down = true;
    assert!(
        sign_in(&server, &token, "").unwrap_err().starts_with("unavailable: the provider's keys")
    );
    provider.state.lock().is_down = false;

    ada.ok("AccountService/LinkWayIn", json!({"provider": {"idToken": token}}));
    for audience in [json!("android"), json!(["ios"])] {
        assert_eq!(
            sign_in(&server, &provider.token("ada", json!({"aud": audience})), "").unwrap(),
            ada.id
        );
    }
    assert_ne!(sign_in(&server, &provider.token("bob", json!({})), "").unwrap(), ada.id);
    assert_eq!(provider.state.lock().fetches, 1);

    provider.rotate();
    assert_eq!(sign_in(&server, &provider.token("ada", json!({})), "").unwrap(), ada.id);
    assert_eq!(provider.state.lock().fetches, 2);
    assert!(sign_in(&server, &token, "").unwrap_err().contains("does not publish"));
}

#[test]
fn only_a_current_token_for_the_studios_apps_gets_in() {
    let [provider, second, unknown] = [(); 3].map(|()| Provider::start());
    let server = Server::with(&[&provider.flag(), &second.flag()]);
    server.game("arena");
    let seconds = now() / 1_000_000;
    let good = provider.token("ada", json!({}));
    let (signed, _) = good.rsplit_once('.').unwrap();
    for (token, why) in [
        (provider.token("ada", json!({"aud": "another-studio"})), "audience"),
        (provider.token("ada", json!({"aud": null})), "audience"),
        (provider.token("ada", json!({"exp": seconds - 120})), "expired"),
        (provider.token("ada", json!({"nbf": seconds + 600})), "not valid yet"),
        (provider.token("", json!({})), "subject"),
        (unknown.token("ada", json!({})), "issuer"),
        (second.token("ada", json!({"iss": provider.issuer})), "does not publish"),
        (format!("{signed}."), "signature"),
        (format!("eyJhbGciOiJub25lIn0.{}.", good.split('.').nth(1).unwrap()), "not a signed"),
    ] {
        let error = sign_in(&server, &token, "").unwrap_err();
        assert!(error.starts_with("unauthenticated") && error.contains(why), "{why}: {error}");
    }
    assert_eq!(unknown.state.lock().fetches, 0);
    let ada = sign_in(&server, &provider.token("ada", json!({"nonce": "n"})), "n").unwrap();
    assert_ne!(sign_in(&server, &second.token("ada", json!({})), "").unwrap(), ada);
}

#[test]
fn a_nonce_is_checked_only_if_the_app_gives_one() {
    let provider = Provider::start();
    let server = Server::with(&[&provider.flag()]);
    server.game("arena");
    let token = provider.token("ada", json!({"nonce": "added by the provider's SDK"}));
    sign_in(&server, &token, "").unwrap();
    refused(sign_in(&server, &token, "other"), "unauthenticated: idToken does not go with this");
}

#[test]
fn sign_in_goes_on_when_the_discovery_document_moves_or_breaks() {
    for discovery in [Discovery::Redirected, Discovery::NamingAnotherIssuer, Discovery::Missing] {
        let provider = Provider::start();
        provider.state.lock().discovery = discovery;
        let mut flag = provider.flag();
        if discovery == Discovery::Missing {
            flag += &format!(" keys={}/keys", provider.issuer);
        }
        let server = Server::with(&[&flag]);
        server.game("arena");
        sign_in(&server, &provider.token("ada", json!({})), "").unwrap();
        let other = provider.token("ada", json!({"iss": "https://other.invalid"}));
        refused(sign_in(&server, &other, ""), "unauthenticated: idToken is from an issuer");
    }
}

#[test]
fn the_google_example_in_the_docs_admits_android_and_ios() {
    let provider = Provider::start();
    let docs = page("docs/identity-setup.md");
    let example = docs.split('"').find(|text| text.starts_with("https://accounts.google.com "));
    let example = example.unwrap().replace("https://accounts.google.com", &provider.issuer);
    let server = Server::with(&["--oidc", &example]);
    server.game("arena");
    let client = |name| format!("{name}.apps.googleusercontent.com");
    for (audience, app) in [("WEB", "ANDROID"), ("IOS", "IOS")] {
        let token = provider.token("ada", json!({"aud": client(audience), "azp": client(app)}));
        sign_in(&server, &token, "").unwrap();
    }
}
