//! The web pages that may call as a game's players.

use guildhall_core::prelude::*;
use http::Uri;

use super::{Games, list_topic, settings::CACHE_AGE_MAX};

/// Returns an origin as a browser would send it.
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
        bail!(
            invalid_argument,
            "{typed:?} in allowedOrigins must be like https://play.example.com, http://localhost:* or *, with no path"
        );
    }
    let default_port = if text.starts_with("https:") { ":443" } else { ":80" };
    Ok(text.strip_suffix(default_port).unwrap_or(&text).into())
}

fn allows(allowed: &[String], origin: &str) -> bool {
    let without_port = origin.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let any_port = format!("{}:*", without_port.map_or(origin, |(rest, _)| rest));
    allowed.iter().any(|entry| ["*", origin, &any_port].contains(&entry.as_str()))
}

impl Games {
    pub(crate) async fn check_origin(&self, game: &str, origin: Option<&Arc<str>>) -> Result<()> {
        if let Some(origin) = origin
            && !allows(&self.rules(game).await?.settings.allowed_origins, origin)
        {
            bail!(
                permission_denied,
                "{origin} is not among the allowedOrigins of the game \"{game}\""
            );
        }
        Ok(())
    }

    pub(crate) async fn check_origin_in_any_game(&self, origin: &str) -> Result<()> {
        let load = async {
            let games = self.core.cells(&list_topic(), Scan::all()).await?;
            let rules = concurrently(games.iter().map(|game| self.rules(&game.key))).await?;
            Ok(rules.iter().flat_map(|rules| rules.settings.allowed_origins.clone()).collect())
        };
        let found =
            self.origins.find(CACHE_AGE_MAX, load, |allowed| allows(allowed, origin).then_some(()));
        found.await?.ok_or_else(|| {
            Error::permission_denied(format!("{origin} is among no game's allowedOrigins"))
        })
    }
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
