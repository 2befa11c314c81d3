//! Mailpit, a real mail server whose messages a test can read.

use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Http, Process, Server, User, eventually, free_address};

pub struct Mailpit {
    pub smtp: String,
    pub process: Option<Process>,
    command: Command,
    api: Http,
    _folder: TempDir,
}

impl Mailpit {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let smtp = free_address();
        let api = Http::new(free_address());
        let mut command = Command::new("mailpit");
        command.args(["--smtp", &smtp, "--listen", &api.address, "--quiet"]).args(flags);
        command.args(["--disable-version-check", "--smtp-disable-rdns", "--database"]);
        command.arg(folder.path().join("mail.db")).stdin(Stdio::null());
        let mut mailpit = Self { smtp, process: None, command, api, _folder: folder };
        mailpit.run();
        mailpit
    }

    pub fn run(&mut self) {
        self.process = Some(Process(
            self.command.spawn().expect("mailpit is missing; scripts/test installs it"),
        ));
        let listens = |address| std::net::TcpStream::connect(address).is_ok();
        eventually("Mailpit listens", || listens(&self.smtp) && listens(&self.api.address));
    }

    pub fn serve(&self, server: &mut Server) {
        server.command.env("GUILDHALL_SMTP_URL", format!("smtp://{}", self.smtp));
        server.command.env("GUILDHALL_MAIL_FROM", "Studio <id@studio.example>");
    }

    /// Waits for a message that has not been read.
    pub fn take(&self, address: &str) -> Value {
        let mut id = None;
        eventually(&format!("{address} has mail"), || {
            let unread = self.api.get(&format!("/api/v1/search?query=is:unread%20to:{address}"));
            let oldest = unread["messages"].as_array().unwrap().last();
            id = oldest.map(|message| message["ID"].as_str().unwrap().to_owned());
            id.is_some()
        });
        self.api.get(&format!("/api/v1/message/{}", id.unwrap()))
    }

    /// Passes over any notices before it.
    pub fn code(&self, address: &str) -> String {
        loop {
            if let Some(code) = code_in(self.take(address)["Text"].as_str().unwrap()) {
                return code;
            }
        }
    }

    /// The request for `SignInEmail`.
    pub fn sign_in_request(&self, server: &Http, address: &str) -> Value {
        server.ok("", "AccountService/SendSignInCode", json!({"email": address}));
        json!({"game": "arena", "email": address, "code": self.code(address)})
    }

    pub fn sign_in(&self, server: &Http, address: &str) -> User {
        server.sign_in("SignInEmail", self.sign_in_request(server, address))
    }

    /// The request for `LinkWayIn`.
    pub fn link_request(&self, user: &User, address: &str) -> Value {
        user.ok("AccountService/SendLinkCode", json!({"email": address}));
        json!({"email": {"email": address, "code": self.code(address)}})
    }

    pub fn link(&self, user: &User, address: &str) {
        user.ok("AccountService/LinkWayIn", self.link_request(user, address));
    }

    pub fn change(&self, user: &User, address: &str) {
        let mut request = self.link_request(user, address);
        request["replaces"] = user.way_in("email").into();
        user.ok("AccountService/LinkWayIn", request);
    }
}

pub fn code_in(text: &str) -> Option<String> {
    Some(text.split_once("code is ")?.1.get(..8)?.into())
}

/// A server that sends its mail to a Mailpit, and has the game `arena`, whose key comes last.
pub fn with_mail(flags: &[&str]) -> (Server, Mailpit, String) {
    let mut server = Server::prepared(flags);
    let mail = Mailpit::start();
    mail.serve(&mut server);
    server.run();
    let key = server.game("arena");
    (server, mail, key)
}
