//! Secrets: each from its variable, or else from a file in the data folder.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use guildhall_env::Env;

pub struct Secret {
    variable: &'static str,
    file: &'static str,
}

pub const ADMIN_KEY: Secret = Secret { variable: "GUILDHALL_ADMIN_KEY", file: "admin-key" };
pub const CLUSTER_SECRET: Secret =
    Secret { variable: "GUILDHALL_CLUSTER_SECRET", file: "cluster-secret" };

pub const STORE_PASSWORD: Secret = Secret { variable: "GUILDHALL_STORE_PASSWORD", file: "" };
pub const SMTP_PASSWORD: Secret = Secret { variable: "GUILDHALL_SMTP_PASSWORD", file: "" };

impl Secret {
    /// From the variable alone, because of a flag.
    pub fn require(&self, flag: &str) -> Result<String> {
        let secret = std::env::var(self.variable).ok().filter(|secret| !secret.trim().is_empty());
        Ok(secret
            .with_context(|| format!("{} must be set for {flag}", self.variable))?
            .trim()
            .into())
    }

    pub fn read(&self, data: &Path) -> Result<String> {
        self.find(data)?.with_context(|| {
            format!("{} is not set, and there is no {}", self.variable, self.path(data).display())
        })
    }

    pub fn read_or_make(&self, env: &Env, data: &Path) -> Result<String> {
        if let Some(secret) = self.find(data)? {
            return Ok(secret);
        }
        let secret = env.random_id() + &env.random_id();
        // A temporary file is readable by its owner alone, and appears whole or not at all.
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(data)?;
            writeln!(file, "{secret}")?;
            file.as_file().sync_all()?;
            file.persist(self.path(data))?;
            #[cfg(unix)]
            fs::File::open(data)?.sync_all()?;
            anyhow::Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.path(data).display()))?;
        Ok(secret)
    }

    /// A shell expression that gives the secret, for hints that must not show it.
    pub fn shell_expression(&self, data: &Path) -> String {
        match std::env::var_os(self.variable) {
            Some(_) => format!("${}", self.variable),
            None => {
                format!("$(cat '{}')", self.path(data).display().to_string().replace('\'', r"'\''"))
            }
        }
    }

    fn find(&self, data: &Path) -> Result<Option<String>> {
        let path = self.path(data);
        let (source, text) = match std::env::var_os(self.variable) {
            Some(value) => (self.variable.into(), value.to_string_lossy().into_owned()),
            None => match fs::read_to_string(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                text => {
                    (path.display().to_string(), text.with_context(|| path.display().to_string())?)
                }
            },
        };
        if text.trim().is_empty() {
            bail!("{source} is empty");
        }
        Ok(Some(text.trim().into()))
    }

    fn path(&self, data: &Path) -> PathBuf {
        data.join(self.file)
    }
}
