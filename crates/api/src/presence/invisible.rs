//! Invisible mode. What would change a player's topic waits in their home topic instead, so others
//! are sent nothing at all.

use guildhall_model::{Cell, Result, Topic, TopicKind, names::HIDDEN_PREFIX, views};
use guildhall_store::{Scan, read_all};

use crate::{Api, accounts};

/// Writes to a player's topic, now or when the player turns visible.
pub async fn show(api: &Api, topic: Topic, cells: Vec<Cell>) -> Result<()> {
    let Some(TopicKind::Player { player }) = topic.kind().filter(|_| !cells.is_empty()) else {
        return Ok(());
    };
    if accounts::recent(api, player).await?.value.settings.is_invisible() {
        return Box::pin(hold_back(api, player, cells)).await;
    }
    api.post(topic, cells).await
}

async fn hold_back(api: &Api, player: &str, cells: Vec<Cell>) -> Result<()> {
    let shown = api
        .store
        .get(&Topic::player(player), &Vec::from_iter(cells.iter().map(Cell::address)))
        .await?;
    let hide = |(cell, shown): (&Cell, Option<Cell>)| match views::hide(cell) {
        hidden if cell.deleted && shown.is_none_or(|shown| shown.deleted) => {
            Cell::marker(hidden.r#type, hidden.key, hidden.timestamp)
        }
        hidden => hidden,
    };
    api.post(Topic::home(player), cells.iter().zip(shown).map(hide).collect()).await?;
    // The player may have turned visible, and what waited then been shown, a moment ago.
    if !accounts::current(api, player).await?.value.settings.is_invisible() {
        api.post(Topic::player(player), cells).await?;
        reveal(api, player).await?;
    }
    Ok(())
}

/// The changes of one hidden type that are waiting.
pub async fn hidden(api: &Api, player: &str, r#type: &str) -> Result<Vec<Cell>> {
    Ok(read_all(&*api.store, &Topic::home(player), Scan::of_type(r#type))
        .await?
        .iter()
        .filter_map(views::unhide)
        .collect())
}

/// Shows all that is waiting.
pub async fn reveal(api: &Api, player: &str) -> Result<()> {
    let bound = |text: String| (text, String::new());
    let all_hidden = Scan {
        from: bound(HIDDEN_PREFIX.into()),
        until: Some(bound(HIDDEN_PREFIX.replace(':', ";"))),
        ..Scan::all()
    };
    let mut waiting = read_all(&*api.store, &Topic::home(player), all_hidden).await?;
    waiting.retain(|cell| !cell.deleted);
    api.post_all(
        [(Topic::player(player), waiting.iter().filter_map(views::unhide).collect())].into(),
    )
    .await?;
    let markers = waiting.iter().map(|cell| Cell::marker(&cell.r#type, &cell.key, cell.timestamp));
    api.post_all([(Topic::home(player), markers.collect())].into()).await
}
