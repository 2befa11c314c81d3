//! Server processes.

use std::{
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, Output, Stdio},
    sync::atomic::{AtomicU32, Ordering},
};

use tempfile::TempDir;

use super::{Http, eventually};

pub const ADMIN_KEY: &str = "an admin key for tests";

/// An address that stays free across a restart, being below the ports that the system hands out.
pub fn free_address() -> String {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    loop {
        let offset = std::process::id() * 1009 + TAKEN.fetch_add(1, Ordering::Relaxed);
        let address = format!("127.0.0.1:{}", 12_000 + offset % 20_000);
        // Binding it to check would let a process that starts just then inherit the socket.
        if std::net::TcpStream::connect(&address).is_err() {
            return address;
        }
    }
}

pub fn occupied_address() -> (String, TcpListener) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    (listener.local_addr().unwrap().to_string(), listener)
}

pub fn guildhall() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_guildhall"));
    command.env_clear().env("GUILDHALL_ADMIN_KEY", ADMIN_KEY).stdin(Stdio::null());
    command
}

pub fn text(output: &Output) -> String {
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

/// Killed when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

pub struct Server {
    pub process: Option<Process>,
    pub command: Command,
    pub public: Http,
    pub admin: Http,
    pub folder: TempDir,
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Self {
        let mut server = Self::stopped(flags);
        server.run();
        server
    }

    pub fn stopped(flags: &[&str]) -> Self {
        let (folder, public, admin) = (TempDir::new().unwrap(), free_address(), free_address());
        let mut command = guildhall();
        command.current_dir(folder.path()).stdout(Stdio::null());
        command.args(["serve", "--listen", &public, "--admin-listen", &admin]).args(flags);
        Self { process: None, command, public: Http::new(public), admin: Http::new(admin), folder }
    }

    pub fn run(&mut self) {
        let process = self.process.insert(Process(self.command.spawn().unwrap()));
        eventually("the server is ready", || {
            assert_eq!(process.0.try_wait().unwrap(), None, "the server exited");
            self.public.is_ready() && self.admin.is_ready()
        });
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        self.process = None;
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("guildhall-data")
    }

    /// Returns its server key.
    pub fn game(&self, id: &str) -> String {
        let reply =
            self.admin.ok(ADMIN_KEY, "AdminService/CreateGame", serde_json::json!({"id": id}));
        reply["serverKey"].as_str().unwrap().into()
    }

    /// A command that calls this server.
    pub fn tool(&self, arguments: &[&str]) -> Command {
        let mut command = guildhall();
        command.current_dir(self.folder.path()).args(arguments);
        command
            .env("GUILDHALL_URL", self.public.url())
            .env("GUILDHALL_ADMIN_URL", self.admin.url());
        command
    }
}

impl std::ops::Deref for Server {
    type Target = Http;

    fn deref(&self) -> &Http {
        &self.public
    }
}
