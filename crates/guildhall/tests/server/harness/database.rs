//! A Cassandra node of a test's own, which the test may kill.

use std::{fs, net::TcpStream, path::Path, process::Command, time::Duration};

use serde_json::json;
use tempfile::TempDir;

use super::{Process, ROOT, eventually_within, free_address, set_clock_ahead};

/// Cassandra needs much CPU time to start, and beside the other tests it gets a small share of a core.
const START_PATIENCE: Duration = Duration::from_secs(600);

pub struct Database {
    pub address: String,
    pub process: Option<Process>,
    command: Command,
    folder: TempDir,
}

impl Database {
    fn stopped() -> Self {
        let folder = TempDir::new().unwrap();
        let address = free_address();
        let mut command = Command::new(Path::new(ROOT).join("scripts/cassandra"));
        command.arg(folder.path()).args(address.split(':'));
        Self { address, process: None, command, folder }
    }

    pub fn start() -> Self {
        let mut database = Self::stopped();
        database.run();
        database
    }

    /// One that wants TLS and the password `cassandra`.
    pub fn with_tls(certificate: &Path) -> Self {
        let mut database = Self::stopped();
        let pem = ["key.pem", "cert.pem"]
            .map(|name| fs::read_to_string(certificate.join(name)).unwrap())
            .concat();
        let keystore = database.folder.path().join("keystore.pem");
        fs::write(&keystore, pem).unwrap();
        let factory =
            json!({"class_name": "org.apache.cassandra.security.PEMBasedSslContextFactory"});
        let tls = json!({"enabled": true, "keystore": keystore, "ssl_context_factory": factory});
        database.command.env(
            "CASSANDRA_EXTRA_YAML",
            format!("authenticator: PasswordAuthenticator\nclient_encryption_options: {tls}"),
        );
        database.run();
        eventually_within(START_PATIENCE, "the default user exists", || {
            database.log().contains("Created default superuser")
        });
        database
    }

    pub fn run(&mut self) {
        self.run_and_meanwhile(|| {});
    }

    /// Starts the node, and repeats a step for as long as it takes.
    pub fn run_and_meanwhile(&mut self, mut step: impl FnMut()) {
        let log = fs::File::create(self.folder.path().join("log")).unwrap();
        self.process = Some(Process(
            self.command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap(),
        ));
        eventually_within(START_PATIENCE, "the database listens", || {
            step();
            let status = self.process.as_mut().unwrap().0.try_wait().unwrap();
            assert_eq!(status, None, "{}", self.log());
            TcpStream::connect(&self.address).is_ok()
        });
    }

    pub fn restart_ahead(&mut self, ahead: Duration) {
        self.process = None;
        set_clock_ahead(&mut self.command, ahead);
        self.run();
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }
}
