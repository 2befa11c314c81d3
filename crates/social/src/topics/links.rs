//! A game's server links a custom topic from one player's home topic, or from the game's topic.

use guildhall_core::prelude::*;
use guildhall_identity::accounts::PlayerData;
use guildhall_model::{
    TopicKind,
    link::{self, Scope},
};

use super::Topics;

const LINK_REASON: &str = "game";
/// This counts the custom topics that one game links to one player, or opens to all.
const LINKS_MAX: usize = 1000;
/// Removed links stay in the topic for a day, and every connect reads them.
const LINKS_AND_MARKERS_MAX: usize = 10 * LINKS_MAX;

impl Topics {
    pub(super) async fn link(&self, server: GameServer, request: LinkRequest) -> Result<()> {
        self.set_link(
            &server.game,
            Some(&request.player_id),
            &request.topic,
            request.timestamp,
            true,
        )
        .await
    }

    pub(super) async fn unlink(&self, server: GameServer, request: UnlinkRequest) -> Result<()> {
        self.set_link(
            &server.game,
            Some(&request.player_id),
            &request.topic,
            request.timestamp,
            false,
        )
        .await
    }

    pub(super) async fn open(&self, server: GameServer, request: OpenRequest) -> Result<()> {
        self.set_link(&server.game, None, &request.topic, request.timestamp, true).await
    }

    pub(super) async fn close(&self, server: GameServer, request: CloseRequest) -> Result<()> {
        self.set_link(&server.game, None, &request.topic, request.timestamp, false).await
    }

    /// Without a `player`, the link is in the game's topic.
    async fn set_link(
        &self,
        game: &str,
        player: Option<&str>,
        topic: &str,
        timestamp: Timestamp,
        is_linked: bool,
    ) -> Result<()> {
        let root = match player {
            Some(player) => Topic::home(&self.accounts.id_in_game(player, game).await?),
            None => Topic::game(game),
        };
        Cell::check_timestamp(timestamp, self.core.now())?;
        let topic = Topic::parse("topic", topic)?;
        if !matches!(topic.kind(), Some(TopicKind::Custom { game: owner, .. }) if owner == game) {
            bail!(permission_denied, "topic must be custom/{game}/<name> for this key");
        }
        let scope = Scope { game: Some(game.into()), ..Scope::default() };
        let cell = link::cell(&topic, LINK_REASON, is_linked.then_some(&scope), timestamp);

        let _lock = self.core.lock(root.as_str()).await;
        let of_this_game = Scan::under(LINK, &format!("custom/{game}"), b'/');
        let mut links = CellMap::from_iter(self.core.cells(&root, of_this_game).await?);
        let live = |links: &CellMap| links.iter().filter(|link| !link.deleted).count();
        // Links that are over a limit already may still be changed, as long as they do not grow.
        let live_max = LINKS_MAX.max(live(&links));
        let all_max = LINKS_AND_MARKERS_MAX.max(links.len());
        let cells = stamps::for_writes(vec![cell], &mut links, self.core.now());
        if live(&links) > live_max || links.len() > all_max {
            bail!(
                resource_exhausted,
                "the limit is {LINKS_MAX} linked topics, and {LINKS_AND_MARKERS_MAX} counting those \
                 unlinked in the last 24 hours"
            );
        }
        self.core.post(root, cells).await
    }
}

impl PlayerData for Topics {
    fn follows_merge(&self, cell: &Cell) -> bool {
        link::target(cell).is_some_and(|(_, reason)| reason == LINK_REASON)
    }
}
