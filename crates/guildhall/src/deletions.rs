//! `guildhall deletions`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use futures::{StreamExt, stream};
use guildhall_client::ErrorCode;
use guildhall_files::Sheet;

use crate::{import, options::AdminOptions};

const CONCURRENCY: usize = 16;

#[derive(Subcommand)]
pub enum Command {
    /// Print the ids of all deleted accounts, as CSV
    Export(AdminOptions),
    /// Delete the accounts in such a list again
    Replay {
        file: PathBuf,
        #[command(flatten)]
        admin: AdminOptions,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Export(admin) => export(admin).await,
            Self::Replay { file, admin } => replay(file, admin).await,
        }
    }
}

async fn export(admin: AdminOptions) -> Result<()> {
    let players = admin.connect().await?.deleted_players().await?;
    println!("player_id,erased");
    for player in players {
        println!("{},{}", player.player_id, if player.erased { "yes" } else { "no" });
    }
    Ok(())
}

async fn replay(file: PathBuf, admin: AdminOptions) -> Result<()> {
    let sheet = Sheet::read(&file, guildhall_files::deletions)?;
    let admin = &admin.connect().await?;
    let deletions =
        stream::iter(&sheet.rows).map(|(_, row)| admin.delete_player(&row.player_id, row.erased));
    let mut deletions = deletions.buffered(CONCURRENCY);
    let mut deleted = 0;
    let mut unknown = 0;
    while let Some(outcome) = deletions.next().await {
        match outcome {
            Err(error) if error.code == ErrorCode::NotFound => unknown += 1,
            outcome => deleted += outcome.map(|_| 1)?,
        }
    }
    println!("{deleted} accounts are deleted, and {unknown} are not in this store");
    import::list_rejected(sheet.rejected)
}
