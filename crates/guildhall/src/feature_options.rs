//! The options of `guildhall serve` for accounts, tokens and chat.

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::Args;
use guildhall_identity::{
    accounts::{AccountSettings, AgeBand, Provider},
    outside::Mailer,
};

use crate::{features::Settings, web::Https};

#[derive(Args)]
#[command(next_help_heading = "Players")]
pub struct FeatureOptions {
    /// Where game servers reach Guildhall, and the issuer of its tokens [default: the --listen address]
    #[arg(long, value_name = "URL", value_parser = public_url)]
    pub public_url: Option<String>,
    /// An OpenID Connect provider: its issuer and then its audiences, with spaces between them, and perhaps keys=URL
    #[arg(long, value_name = "\"ISSUER AUDIENCE…\"", value_delimiter = ',')]
    oidc: Vec<Provider>,
    /// How long access and identity tokens last
    #[arg(long, value_name = "TIME", default_value = "15m", value_parser = duration_in("2s"..="24h"))]
    token_lifetime: Duration,
    /// For how long after signing in a player may change their ways in
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = duration_in("1s"..="24h"))]
    proof_lifetime: Duration,
    /// For how long support can undo a deletion, or the removal of a way in
    #[arg(long, value_name = "TIME", default_value = "30d", value_parser = duration_in("0s"..="365d"))]
    undo_period: Duration,
    /// How long the audit log keeps an event
    #[arg(long, value_name = "TIME", default_value = "365d", value_parser = duration_in("1d"..="3650d"))]
    audit_retention: Duration,
    /// The age band of a player whom no game has given one: child, teen or adult
    #[arg(long, value_name = "BAND", default_value = "adult", value_parser = age_band)]
    unknown_age: AgeBand,
    /// Whom a child's account may chat with
    #[arg(long, value_name = "WHOM", default_value = "friends", value_parser = ["friends", "anyone"])]
    child_chat: String,
    /// How long after its last message a direct room is still sent at every connect
    #[arg(long, value_name = "TIME", default_value = "7d", value_parser = duration_in("1s"..="365d"))]
    chat_idle: Duration,
    /// How long a report and its copy of the messages are kept
    #[arg(long, value_name = "TIME", default_value = "90d", value_parser = duration_in("1s"..="3650d"))]
    report_retention: Duration,
}

impl FeatureOptions {
    pub fn settings(
        &self,
        has_rate_limits: bool,
        friends_max: usize,
        mailer: Option<Arc<dyn Mailer>>,
    ) -> Result<Settings> {
        let web = Https::default();
        if !self.oidc.is_empty() {
            web.client().context("--oidc")?;
        }
        Ok(Settings {
            has_rate_limits,
            friends_max,
            token_lifetime: self.token_lifetime,
            audit_retention: self.audit_retention,
            chat_idle: self.chat_idle,
            report_retention: self.report_retention,
            accounts: AccountSettings {
                proof_lifetime: self.proof_lifetime,
                undo_period: self.undo_period,
                unknown_age: self.unknown_age,
                children_chat_with_anyone: self.child_chat == "anyone",
                providers: self.oidc.clone(),
                mailer,
                web: Some(Arc::new(web)),
            },
        })
    }
}

fn duration_in(allowed: RangeInclusive<&'static str>) -> impl Fn(&str) -> Result<Duration> + Clone {
    let (least, most) = allowed.into_inner();
    move |text| {
        let [time, low, high] = [text, least, most].map(humantime::parse_duration);
        let time = time?;
        ensure!((low?..=high?).contains(&time), "it must be from {least} to {most}");
        Ok(time)
    }
}

fn age_band(text: &str) -> Result<AgeBand> {
    text.parse().ok().context("it must be child, teen or adult")
}

fn public_url(text: &str) -> Result<String> {
    let url = reqwest::Url::parse(text).ok().filter(|url| {
        ["http", "https"].contains(&url.scheme()) && url.query().or(url.fragment()).is_none()
    });
    Ok(url.context("it must be like https://id.example.com")?.as_str().trim_end_matches('/').into())
}
