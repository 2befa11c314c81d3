//! Runs one Cassandra node as a cluster's store, and reads Cassandra's own count of statements.

use std::{net::SocketAddr, path::Path};

use anyhow::{Context, Result};
use scylla::client::{session::Session, session_builder::SessionBuilder};

use super::SKIPPED;
use crate::{
    Bench,
    machine::{Machine, Process, output},
};

const NAME: &str = "Cassandra";
const KEYSPACE: &str = "compare";
/// These virtual tables have a row for each real table. Its count rises by one each time that the
/// node reads one partition, or writes to one. Reading a virtual table changes no count.
const COUNTERS: [&str; 2] = ["local_read_latency", "local_write_latency"];

/// Checks that Cassandra is installed, if its program was given. It is not started, because that is
/// slow.
pub fn check(bench: &Bench) -> Result<()> {
    let Some(program) = &bench.options.cassandra else {
        eprintln!("{NAME} and the part `cluster` are {SKIPPED}");
        bench.results.note(NAME, SKIPPED.into());
        return Ok(());
    };
    let install = || {
        let folder = bench.machine.folder("cassandra")?;
        output(bench.machine.command(program, &folder)?.arg("--install"))
    };
    install().map(drop).context("Cassandra is not installed")
}

pub struct Cassandra {
    address: SocketAddr,
    session: Session,
}

impl Cassandra {
    pub async fn start(machine: &Machine, program: &Path) -> Result<(Self, Process)> {
        let folder = machine.folder("cassandra")?;
        let address = machine.address();
        let mut command = machine.command(program, &folder)?;
        command.arg(&folder).args([address.ip().to_string(), address.port().to_string()]);
        let process = Process::start(&mut command)?.starts_slowly();
        let process = process.listening_at(address).await.context("Cassandra does not start")?;
        let builder = SessionBuilder::new().known_node_addr(address).fetch_schema_metadata(false);
        Ok((Self { address, session: builder.build().await? }, process))
    }

    /// Returns the value for Guildhall's `--store`.
    pub fn url(&self) -> String {
        format!("scylla://{}/{KEYSPACE}", self.address)
    }

    pub async fn version(&self) -> Result<String> {
        let query = "SELECT release_version FROM system.local";
        let result = self.session.query_unpaged(query, ()).await?.into_rows_result()?;
        Ok(result.first_row::<(String,)>()?.0)
    }

    /// Returns the partition reads and writes so far, in Guildhall's tables and in the table that
    /// keeps the state of Paxos.
    pub async fn statements(&self) -> Result<f64> {
        let mut total = 0;
        for counter in COUNTERS {
            let query =
                format!("SELECT keyspace_name, table_name, count FROM system_views.{counter}");
            let result = self.session.query_unpaged(query, ()).await?.into_rows_result()?;
            for row in result.rows::<(&str, &str, i64)>()? {
                let (keyspace, table, count) = row?;
                if keyspace == KEYSPACE || (keyspace, table) == ("system", "paxos") {
                    total += count;
                }
            }
        }
        Ok(total as f64)
    }
}
