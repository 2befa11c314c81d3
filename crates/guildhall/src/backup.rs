//! `guildhall backup` and `guildhall restore`.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use clap::Args;
use guildhall_env::Env;
use guildhall_model::BACKUP_PATH;
use guildhall_store::{
    Records,
    backup::{self, BackupError, Reader, Summary},
};
use indicatif::ProgressBarIter;
use reqwest::{Certificate, Client, redirect::Policy};
use tempfile::NamedTempFile;

use crate::{
    admin::date, database::DatabaseOptions, import::progress_bar, options::AdminOptions,
    secrets::CLUSTER_SECRET,
};

const SILENCE_MAX: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct BackupOptions {
    /// It appears, or is replaced, only once it is whole
    file: PathBuf,
    #[command(flatten)]
    admin: AdminOptions,
}

#[derive(Args)]
pub struct RestoreOptions {
    /// From `guildhall backup`
    file: PathBuf,
    /// Only check that the backup is whole
    #[arg(long, require_equals = true)]
    dry_run: bool,
    #[command(flatten)]
    database: DatabaseOptions,
}

pub async fn take(BackupOptions { file: path, admin }: BackupOptions) -> Result<()> {
    admin.connect().await?;
    let mut client =
        Client::builder().no_proxy().redirect(Policy::none()).read_timeout(SILENCE_MAX);
    if let Some(pem) = admin.authorities()? {
        client = client.tls_certs_only(Certificate::from_pem_bundle(&pem)?);
    } else if admin.admin_url.starts_with("http:") {
        // Plain HTTP needs no certificate authorities, and the system may have none to load.
        client = client.tls_certs_only([]);
    }
    let folder = std::path::absolute(&path)?.parent().context("it must be a file")?.to_owned();
    let cannot_write = || format!("cannot write {}", path.display());
    // Only its owner can read a temporary file, so the backup stays private.
    let mut file = NamedTempFile::new_in(&folder).with_context(cannot_write)?;

    let url = format!("{}{BACKUP_PATH}", admin.admin_url.trim_end_matches('/'));
    let mut response = client.build()?.get(url).bearer_auth(admin.key()?).send().await?;
    if !response.status().is_success() {
        let status = response.status();
        let body = response.bytes().await?;
        let error = serde_json::from_slice::<guildhall_model::Error>(&body);
        bail!(error.map_or(format!("the server answered {status}"), |error| error.to_string()));
    }
    while let Some(chunk) = response.chunk().await.context("the backup was cut off")? {
        file.write_all(&chunk).with_context(cannot_write)?;
    }
    file.as_file().sync_all().with_context(cannot_write)?;
    let summary = verify(file.path())?;
    file.persist(&path).with_context(cannot_write)?;
    #[cfg(unix)]
    File::open(folder)?.sync_all()?;
    println!("saved {}", describe(&summary));
    println!("Restoring it needs the cluster secret, which is not in it.");
    Ok(())
}

pub async fn restore(RestoreOptions { file, dry_run, database }: RestoreOptions) -> Result<()> {
    let summary = verify(&file).with_context(|| file.display().to_string())?;
    if dry_run {
        println!("whole: {}", describe(&summary));
        return Ok(());
    }
    let secret =
        CLUSTER_SECRET.read(&database.data).context("it needs the old server's cluster secret")?;
    summary.header.check_restorable(&guildhall_core::keyring::secret_check(&secret))?;
    let env = Env::system();
    let store = database.open(&env).await?;
    let records = Records::new(env.clone(), store.clone());
    let finish = async || {
        let outcome = guildhall_realtime::declare_all_dead(&records).await;
        outcome.map_err(|error| BackupError::Store(error.to_string()))
    };
    backup::restore(&env, &*store, (open(&file, "restoring")?, &summary), finish).await?;
    println!("restored {}", describe(&summary));
    println!(
        "Serve it with the same cluster secret, and then give `guildhall deletions replay` your newest list of deletions."
    );
    Ok(())
}

fn open(path: &Path, label: &'static str) -> Result<Reader<ProgressBarIter<File>>> {
    let file = File::open(path)?;
    Ok(Reader::open(progress_bar(label, file.metadata()?.len() as usize).wrap_read(file))?)
}

fn verify(path: &Path) -> Result<Summary> {
    Ok(open(path, "checking")?.verify()?)
}

fn describe(Summary { header, cells, records, .. }: &Summary) -> String {
    format!("{cells} cells and {records} records, as of {}", date(header.taken_at))
}
