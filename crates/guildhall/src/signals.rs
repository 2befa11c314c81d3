use anyhow::Result;

/// Listens for Ctrl-C, and on Unix also for SIGTERM.
pub struct StopSignals(#[cfg(unix)] tokio::signal::unix::Signal);

impl StopSignals {
    pub fn new() -> Result<Self> {
        Ok(Self(
            #[cfg(unix)]
            tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?,
        ))
    }

    pub async fn next(&mut self) {
        #[cfg(unix)]
        let terminate = self.0.recv();
        #[cfg(not(unix))]
        let terminate = std::future::pending::<()>();
        tokio::select! {
            _ = tokio::signal::ctrl_c() => {}
            _ = terminate => {}
        }
    }
}
