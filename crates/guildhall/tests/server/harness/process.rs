//! Server processes.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, ExitStatus, Output, Stdio},
    sync::atomic::{AtomicU32, Ordering},
};

use tempfile::TempDir;

use super::{Http, eventually, fresh_store, remove_clock_files};

pub const ADMIN_KEY: &str = "an admin key for tests";

/// An address that stays free across a restart, being below the ports that the system hands out.
/// The next port is left free too, for Cassandra, which takes two.
pub fn free_address() -> String {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    loop {
        let offset = std::process::id() * 1009 + TAKEN.fetch_add(2, Ordering::Relaxed);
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

impl Process {
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
        remove_clock_files(self.0.id());
    }
}

pub struct Server {
    pub process: Option<Process>,
    pub command: Command,
    pub public: Http,
    pub admin: Http,
    pub folder: TempDir,
    pub store: Option<String>,
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Self {
        let mut server = Self::prepared(flags);
        server.run();
        server
    }

    /// For the embedded store, or for CQL when `scripts/test` runs the features a second time.
    pub fn prepared(flags: &[&str]) -> Self {
        let mut server = Self::stopped(flags);
        if std::env::var_os("GUILDHALL_TEST_FEATURES_ON_CQL").is_some() {
            server.use_store(&fresh_store());
        }
        server
    }

    pub fn stopped(flags: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let public = free_address();
        let admin = free_address();
        let mut command = guildhall();
        command.current_dir(folder.path()).stdout(Stdio::null());
        command.args(["serve", "--listen", &public, "--admin-listen", &admin]).args(flags);
        Self {
            process: None,
            command,
            public: Http::new(public),
            admin: Http::new(admin),
            folder,
            store: None,
        }
    }

    /// Sends both its outputs to a file.
    pub fn keep_log(&mut self, filter: &str) {
        let file = std::fs::File::create(self.folder.path().join("log")).unwrap();
        self.command.env("GUILDHALL_LOG", filter).stdout(file.try_clone().unwrap()).stderr(file);
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn run(&mut self) {
        self.spawn();
        self.wait_until_ready();
    }

    pub fn spawn(&mut self) {
        self.process = Some(Process(self.command.spawn().unwrap()));
    }

    pub fn signal(&self, name: &str) {
        self.process.as_ref().unwrap().signal(name);
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        let Process(child) = self.process.as_mut().unwrap();
        eventually("the server exits", || child.try_wait().unwrap().is_some());
        child.wait().unwrap()
    }

    pub fn resident_kib(&self) -> usize {
        let pid = self.pid().to_string();
        text(&Command::new("ps").args(["-o", "rss=", "-p", &pid]).output().unwrap())
            .trim()
            .parse()
            .unwrap()
    }

    pub fn wait_until_ready(&mut self) {
        let process = self.process.as_mut().unwrap();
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

    /// What such a command prints when it succeeds.
    #[track_caller]
    pub fn runs(&self, arguments: &[&str]) -> String {
        succeeds(&mut self.tool(arguments))
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    /// Starts it through a shell, which first runs `setup`, and that through `prefix` if there is one.
    pub fn wrap(&mut self, prefix: &[&str], setup: &str) {
        let mut shell = Command::new("/usr/bin/env");
        shell.args(prefix).args(["sh", "-ec", &format!("{setup}\nexec \"$0\" \"$@\"")]);
        shell.arg(self.command.get_program());
        self.start_with(shell);
    }

    /// From now on, `command` is what starts it, with the same flags and environment.
    pub fn start_with(&mut self, mut command: Command) {
        let variables = self.command.get_envs().filter_map(|(name, value)| Some((name, value?)));
        command.args(self.command.get_args()).env_clear().envs(variables);
        command.current_dir(self.folder.path()).stdin(Stdio::null()).stdout(Stdio::null());
        self.command = command;
    }

    pub fn pid(&self) -> u32 {
        self.process.as_ref().unwrap().0.id()
    }
}

#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", text(&output));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

impl std::ops::Deref for Server {
    type Target = Http;

    fn deref(&self) -> &Http {
        &self.public
    }
}

#[track_caller]
pub fn fails_with(command: &mut Command, expected: &str) {
    let output = command.output().unwrap();
    let message = text(&output);
    assert!(!output.status.success() && message.lines().count() == 1, "{message}");
    assert!(message.contains(expected), "{message}");
}

/// Keeps the benchmark writing for as long as `faults` takes. Gives its success and its report.
pub fn bench_throughout(mut bench: Command, faults: impl FnOnce()) -> (bool, String) {
    let mut bench =
        Process(bench.args(["--rounds", "10000"]).stdout(Stdio::piped()).spawn().unwrap());
    let mut report = String::new();
    let mut faults = Some(faults);
    for line in BufReader::new(bench.0.stdout.take().unwrap()).lines().map(Result::unwrap) {
        if let Some(faults) = faults.take_if(|_| line.starts_with("writing")) {
            faults();
            bench.signal("TERM");
        }
        report += &(line + "\n");
    }
    (bench.0.wait().unwrap().success(), report)
}
