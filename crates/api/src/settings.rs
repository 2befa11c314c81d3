use std::{sync::Arc, time::Duration};

use guildhall_model::limits::FRIENDS_MAX;
use http::HeaderName;
use tokio_rustls::rustls::ServerConfig;

use crate::{AgeBand, File, Mailer, Provider, Web};

const DAY: Duration = Duration::from_secs(24 * 3600);

/// What the operator chooses. `guildhall help serve` explains each.
pub struct Settings {
    pub admin_key: String,
    pub cluster_secret: String,
    /// The issuer of tokens, with no slash at its end.
    pub public_url: String,
    pub rate_limits: bool,
    pub proxy_protocol: bool,
    pub forwarded_header: Option<HeaderName>,
    /// Of the public listener. More wait in the system's queue.
    pub sockets_max: usize,
    pub public_tls: Option<Arc<ServerConfig>>,
    pub admin_tls: Option<Arc<ServerConfig>>,
    pub token_lifetime: Duration,
    pub proof_lifetime: Duration,
    pub undo_period: Duration,
    pub audit_retention: Duration,
    pub unknown_age: AgeBand,
    pub children_chat_with_anyone: bool,
    pub chat_idle: Duration,
    pub report_retention: Duration,
    pub friends_max: usize,
    pub providers: Vec<Provider>,
    pub mailer: Option<Arc<dyn Mailer>>,
    pub web: Option<Arc<dyn Web>>,
    pub public_page: &'static [File],
    pub admin_page: &'static [File],
}

impl Settings {
    /// For a node that reaches nothing outside its cluster.
    pub fn new(admin_key: String, cluster_secret: String, public_url: String) -> Self {
        Self {
            admin_key,
            cluster_secret,
            public_url,
            rate_limits: true,
            proxy_protocol: false,
            forwarded_header: None,
            sockets_max: u32::MAX as usize >> 4,
            public_tls: None,
            admin_tls: None,
            token_lifetime: Duration::from_secs(15 * 60),
            proof_lifetime: Duration::from_secs(10 * 60),
            undo_period: 30 * DAY,
            audit_retention: 365 * DAY,
            unknown_age: AgeBand::Adult,
            children_chat_with_anyone: false,
            chat_idle: 7 * DAY,
            report_retention: 90 * DAY,
            friends_max: FRIENDS_MAX,
            providers: Vec::new(),
            mailer: None,
            web: None,
            public_page: &[],
            admin_page: &[],
        }
    }
}
