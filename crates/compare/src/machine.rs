//! Assigns cores, ports and folders to the servers, and runs and measures their processes.

use std::{
    cell::Cell,
    ffi::OsStr,
    fs::{self, File},
    net::{Ipv4Addr, SocketAddr, TcpStream},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use rustix::{
    process::{Pid, Signal, kill_process},
    thread::{CpuSet, sched_getaffinity, sched_setaffinity},
};
use tempfile::TempDir;
use tokio::time::{Instant, sleep, timeout};

/// A server without data starts quickly, so a broken one is reported within the first minute.
const FIRST_START_DEADLINE: Duration = Duration::from_secs(40);
/// A server that starts again may have much data to load.
const SLOW_START_DEADLINE: Duration = Duration::from_secs(180);
const READY_CHECK_DEADLINE: Duration = Duration::from_secs(5);
/// Addresses are this many ports apart, because Nakama also listens on the ports just below those
/// that it is given.
const PORTS_PER_ADDRESS: u32 = 4;

pub struct Machine {
    server_core: usize,
    scratch: TempDir,
    addresses_taken: Cell<u32>,
}

impl Machine {
    /// Pins this process to one core, and reserves another core for the servers.
    pub fn claim() -> Result<Self> {
        let allowed = sched_getaffinity(None)?;
        let cores = Vec::from_iter((0..CpuSet::MAX_CPU).filter(|core| allowed.is_set(*core)));
        let [server_core, .., own_core] = cores[..] else { bail!("it needs two cores") };
        let mut own = CpuSet::new();
        own.set(own_core);
        sched_setaffinity(None, &own)?;
        // Other users must be able to enter the folder, because PostgreSQL may run as another user.
        let open = fs::Permissions::from_mode(0o711);
        let scratch = tempfile::Builder::new().prefix("compare").permissions(open).tempdir()?;
        Ok(Self { server_core, scratch, addresses_taken: Cell::new(0) })
    }

    /// Checks whether the scratch folder is on tmpfs. Syncing a file does nothing there, so the
    /// results would be too good.
    pub fn keeps_files_in_memory(&self) -> Result<bool> {
        const TMPFS_MAGIC: u64 = 0x0102_1994;
        Ok(rustix::fs::statfs(self.scratch.path())?.f_type as u64 == TMPFS_MAGIC)
    }

    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.scratch.path().join(format!("{name}-{}", self.address().port()));
        fs::create_dir(&folder)?;
        Ok(folder)
    }

    /// Returns an unused loopback address. Its port is below the range from which the operating
    /// system gives ports to clients.
    pub fn address(&self) -> SocketAddr {
        loop {
            let taken = self.addresses_taken.replace(self.addresses_taken.get() + 1);
            let block = (std::process::id() * 101 + taken) % 4000;
            let port = 12_000 + block * PORTS_PER_ADDRESS;
            let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port as u16));
            if TcpStream::connect(address).is_err() {
                return address;
            }
        }
    }

    /// Returns a command that runs `program` on the servers' core, with `folder` as its working
    /// directory.
    pub fn command(&self, program: impl AsRef<Path>, folder: &Path) -> Result<Command> {
        let program = program.as_ref();
        ensure!(program.is_file(), "there is no program at {}", program.display());
        // Symbolic links must stay, because a program may choose what to do by its name. Debian's
        // `redis-server` is a link to `redis-check-rdb`.
        let program = std::path::absolute(program)?;
        let mut command = Command::new("taskset");
        command.args(["-c", &self.server_core.to_string()]).arg(program);
        command.current_dir(folder).stdin(Stdio::null());
        Ok(command)
    }
}

/// Runs a program until it exits, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "{command:?} failed: {text}");
    Ok(text.trim().into())
}

pub fn version(program: impl AsRef<OsStr>, argument: &str) -> Result<String> {
    let text = output(Command::new(program).arg(argument))?;
    let mut words = text.split([' ', '=', '+']).map(|word| word.trim_start_matches('v'));
    let number = words.find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    Ok(number.unwrap_or(&text).into())
}

/// A child process. Dropping this value stops the process.
pub struct Process {
    child: Child,
    log: PathBuf,
    stop: Signal,
    start_deadline: Duration,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let log = command.get_current_dir().context("it has no folder")?.join("log");
        let has_run_before = log.exists();
        let start_deadline =
            if has_run_before { SLOW_START_DEADLINE } else { FIRST_START_DEADLINE };
        let file = File::create(&log)?;
        let child = command.stdout(file.try_clone()?).stderr(file).spawn()?;
        Ok(Self { child, log, stop: Signal::KILL, start_deadline })
    }

    /// Sets the signal that stops the process, in place of `SIGKILL`. A server needs this if it has
    /// children to stop, or if it starts slowly after it was killed.
    pub fn stopped_by(mut self, signal: Signal) -> Self {
        self.stop = signal;
        self
    }

    /// Gives the process more time to become ready.
    pub fn starts_slowly(mut self) -> Self {
        self.start_deadline = SLOW_START_DEADLINE;
        self
    }

    /// Waits until `check` succeeds. If it never does, the error says why the last check failed, and
    /// what the process printed.
    pub async fn until<T>(mut self, mut check: impl AsyncFnMut() -> Result<T>) -> Result<Self> {
        let started = Instant::now();
        loop {
            let error = match timeout(READY_CHECK_DEADLINE, check()).await {
                Ok(Ok(_)) => return Ok(self),
                Ok(Err(error)) => format!("{error:#}"),
                Err(_) => "it did not answer".into(),
            };
            if let Some(status) = self.child.try_wait()? {
                bail!("the server ended ({status}), and printed:\n{}", self.printed());
            }
            if started.elapsed() > self.start_deadline {
                let deadline = self.start_deadline;
                bail!(
                    "the server was not ready in {deadline:?} ({error}), and printed:\n{}",
                    self.printed()
                );
            }
            sleep(Duration::from_millis(50)).await;
        }
    }

    pub async fn listening_at(self, address: SocketAddr) -> Result<Self> {
        self.until(async || Ok(TcpStream::connect(address)?)).await
    }

    fn printed(&self) -> String {
        fs::read_to_string(&self.log).unwrap_or_default()
    }

    /// Returns the CPU time that the process and its children have used, including children that
    /// have exited.
    pub fn cpu_seconds(&self) -> f64 {
        let id = u64::from(self.child.id());
        let all = fs::read_dir("/proc").into_iter().flatten().flatten();
        let numbered = all.filter_map(|entry| entry.file_name().to_str()?.parse::<u64>().ok());
        let usages = numbered.filter_map(|other| Some((other, Usage::of(other)?)));
        let family = usages.filter(|(other, usage)| *other == id || usage.parent == id);
        family.map(|(_, usage)| usage.own + usage.of_dead_children).sum()
    }

    /// Returns the anonymous resident memory of the process. This leaves out the program's code.
    pub fn memory_bytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"));
        let kib = line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok());
        Ok(kib.context("the server has died")? * 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = kill_process(Pid::from_child(&self.child), self.stop);
            drop(self.child.wait());
        }
    }
}

/// A server's process, followed by its database's process if it has one. They stop in that order.
pub struct Server(pub Vec<Process>);

impl Server {
    pub fn cpu_seconds(&self) -> f64 {
        self.0.iter().map(Process::cpu_seconds).sum()
    }

    /// Returns the memory of the server's own process. The database is not counted.
    pub fn memory_bytes(&self) -> Result<f64> {
        self.0[0].memory_bytes()
    }

    /// Waits until the server is nearly idle, so that earlier work does not affect the next
    /// measurement. It gives up after ten seconds.
    pub async fn settle(&self) {
        for _ in 0..40 {
            let before = self.cpu_seconds();
            sleep(Duration::from_millis(250)).await;
            if self.cpu_seconds() - before < 0.045 {
                return;
            }
        }
    }
}

pub fn own_cpu_seconds() -> f64 {
    Usage::of(std::process::id().into()).map_or(0.0, |usage| usage.own)
}

/// Returns the disk space that a folder uses. It skips files that are deleted while it counts.
pub fn disk_bytes(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(found) if found.is_dir() => disk_bytes(&entry.path()),
        found => found.map_or(0, |file| file.blocks() * 512),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(size).sum()
}

/// A process's parent and its CPU times in seconds, as read from `/proc/<id>/stat`.
struct Usage {
    parent: u64,
    own: f64,
    of_dead_children: f64,
}

impl Usage {
    fn of(process: u64) -> Option<Self> {
        let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
        let fields = Vec::from_iter(stat.rsplit_once(") ")?.1.split(' '));
        // The field numbers are those of proc(5). The first field after the program's name is
        // number 3.
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let seconds = |ticks| ticks as f64 / rustix::param::clock_ticks_per_second() as f64;
        Some(Self {
            parent: field(4)?,
            own: seconds(field(14)? + field(15)?),
            of_dead_children: seconds(field(16)? + field(17)?),
        })
    }
}
