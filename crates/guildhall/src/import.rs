//! `guildhall import friends`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use guildhall_client::Admin;
use guildhall_files::{Graph, Header};
use guildhall_model::limits::IMPORT_FRIENDSHIPS_MAX;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::time::Instant;

use crate::options::AdminOptions;

#[derive(Args)]
pub struct Options {
    /// A CSV file with one friendship a line
    file: PathBuf,
    /// The game whose own ids these are
    #[arg(long, value_name = "ID")]
    game: String,
    /// Whether the first row holds column names
    #[arg(long, default_value = "auto")]
    header: Header,
    #[command(flatten)]
    admin: AdminOptions,
}

pub async fn run(options: Options) -> Result<()> {
    let graph = Graph::read(&options.file, options.header)?;
    import(&options.admin.connect().await?, &options.game, &graph).await
}

/// Prints what it did, and fails at the end if any friendship was refused.
pub async fn import(admin: &Admin, game: &str, graph: &Graph) -> Result<()> {
    let started = Instant::now();
    let progress = progress_bar("importing", graph.friendships.len());
    let (mut created, mut unchanged, mut refused) = (0, 0, 0);
    for batch in graph.friendships.chunks(IMPORT_FRIENDSHIPS_MAX) {
        let ids = |&(from, to): &(usize, usize)| (&graph.players[from], &graph.players[to]);
        let response = admin.import_friends(game, batch.iter().map(ids)).await?;
        for refusal in &response.refused {
            let (from, to) = ids(&batch[refusal.index as usize]);
            progress.suspend(|| eprintln!("refused {from:?} and {to:?}: {}", refusal.reason));
        }
        created += response.created;
        unchanged += response.unchanged;
        refused += response.refused.len();
        progress.inc(batch.len() as u64);
    }
    drop(progress);
    println!(
        "{} players and {} friendships in {:.1} s: {created} created, {unchanged} unchanged, {refused} refused",
        graph.players.len(),
        graph.friendships.len(),
        started.elapsed().as_secs_f64(),
    );
    ensure!(refused == 0, "{refused} friendships were refused; the others are imported");
    Ok(())
}

/// Drawn only on a terminal.
pub fn progress_bar(label: &'static str, steps: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}, {eta} left");
    ProgressBar::new(steps as u64)
        .with_style(style.expect("the template is valid"))
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}
