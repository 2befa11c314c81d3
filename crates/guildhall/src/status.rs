//! `guildhall cluster status`.

use anyhow::Result;

use crate::options::AdminOptions;

pub async fn run(options: AdminOptions) -> Result<()> {
    let status = options.connect().await?.cluster_status().await?;
    println!(
        "shard map version {}, {}",
        status.map_version,
        if status.map_changing { "changing" } else { "stable" }
    );
    let mut rows = vec![
        ["NODE", "ROLES", "PEER ADDRESS", "STATE", "CONNECTIONS", "TOPICS", "WRITES/S"]
            .map(String::from),
    ];
    for node in status.nodes {
        let address = if node.peer_address.is_empty() { "-".into() } else { node.peer_address };
        rows.push([
            node.id,
            node.roles.join(","),
            address,
            node.state,
            node.connections.to_string(),
            node.topics.to_string(),
            node.writes_per_second.to_string(),
        ]);
    }
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    for row in &rows {
        let padded =
            row.iter().enumerate().map(|(column, text)| format!("{text:0$}", width(column)));
        println!("{}", Vec::from_iter(padded).join("  ").trim_end());
    }
    Ok(())
}
