//! The web pages that may call as a game's players.

use std::{sync::Arc, time::Duration};

use guildhall_env::Reloading;
use guildhall_model::{Error, Result};
use http::Uri;

use super::{TRUSTED, of};
use crate::{Api, concurrently, games};

/// Unknown origins cause no more reads than this allows.
const RELOAD_PAUSE: Duration = Duration::from_millis(250);

/// Those of all games, since a browser asks before it has named one.
pub struct Origins(Reloading<Vec<String>, Error>);

impl Default for Origins {
    fn default() -> Self {
        Self(Reloading::new(RELOAD_PAUSE))
    }
}

/// As a browser would send it.
pub fn normalise(typed: &str) -> Result<String> {
    let text = typed.trim().trim_end_matches('/').to_ascii_lowercase();
    let plain = text.strip_suffix(":*").unwrap_or(&text);
    let is_origin = |uri: Uri| {
        let port = uri
            .port_u16()
            .filter(|_| plain == text)
            .map_or(String::new(), |port| format!(":{port}"));
        let written =
            uri.scheme().zip(uri.host()).map(|(scheme, host)| format!("{scheme}://{host}{port}"));
        written.as_deref() == Some(plain) && !plain.contains('*')
    };
    if text != "*" && !plain.parse().is_ok_and(is_origin) {
        return Err(Error::invalid_argument(format!(
            "{typed:?} in allowedOrigins must be like https://play.example.com, http://localhost:* or *, with no path"
        )));
    }
    let default_port = if text.starts_with("https:") { ":443" } else { ":80" };
    Ok(text.strip_suffix(default_port).unwrap_or(&text).into())
}

fn allows(allowed: &[String], origin: &str) -> bool {
    let without_port = origin.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let any_port = format!("{}:*", without_port.map_or(origin, |(rest, _)| rest));
    allowed.iter().any(|entry| ["*", origin, &any_port].contains(&entry.as_str()))
}

pub async fn check(api: &Api, game: &str, origin: Option<&Arc<str>>) -> Result<()> {
    match origin {
        Some(origin) if !allows(&of(api, game).await?.settings.allowed_origins, origin) => {
            Err(Error::permission_denied(format!(
                "{origin} is not among the allowedOrigins of the game \"{game}\""
            )))
        }
        _ => Ok(()),
    }
}

pub async fn check_any_game(api: &Api, origin: &str) -> Result<()> {
    let load = async {
        let games = games::all(api).await?;
        let rules = concurrently(games.iter().map(|game| of(api, game))).await?;
        Ok(rules.iter().flat_map(|rules| rules.settings.allowed_origins.clone()).collect())
    };
    let found = api.origins.0.find(TRUSTED, load, |allowed| allows(allowed, origin).then_some(()));
    found.await?.ok_or_else(|| {
        Error::permission_denied(format!("{origin} is among no game's allowedOrigins"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn origins_are_read_as_people_type_them_and_matched_whole() {
        assert_eq!(normalise("http://[::1]:8080").unwrap(), "http://[::1]:8080");
        let typed =
            [" HTTPS://Play.Example.com:443/ ", "http://localhost:*", "capacitor://localhost"];
        let allowed = typed.map(|typed| normalise(typed).unwrap());
        for origin in [
            "https://play.example.com",
            "http://localhost",
            "http://localhost:5173",
            "capacitor://localhost",
        ] {
            assert!(allows(&allowed, origin), "{origin}");
        }
        for origin in [
            "http://play.example.com",
            "https://play.example.com:8443",
            "https://play.example.com.evil.test",
            "http://localhost.evil.test:80",
            "null",
        ] {
            assert!(!allows(&allowed, origin), "{origin}");
        }
        for typed in [
            "example.com",
            "https://example.com/game",
            "https://*.example.com",
            "https://a@b",
            "https://a.com:",
            "https://a.com:abc",
            "https://a.com:99999",
            "https://a.com:0443",
            "http://localhost:3000:*",
            "",
            "null",
        ] {
            assert!(normalise(typed).is_err(), "{typed}");
        }
    }
}
