//! Reading a topic with a call, in place of following it.

use guildhall_core::prelude::*;
use guildhall_identity::audit::{Action, Source};
use guildhall_model::{
    TopicKind,
    link::{self, Access, Scope},
};

use super::Topics;
use crate::visibility;

impl Topics {
    pub(super) async fn read(&self, actor: Actor, request: ReadRequest) -> Result<ReadResponse> {
        let topic = Topic::parse("topic", &request.topic)?;
        let access = match (&actor, topic.kind()) {
            (Actor::Player(player), _) => self.player_access(player, &topic).await?,
            (Actor::Game(server), Some(TopicKind::Player { player })) => {
                return self.read_player(&server.game, player, &request.page_token).await;
            }
            (
                Actor::Game(server),
                Some(TopicKind::Custom { game, .. } | TopicKind::Game { game }),
            ) => (game == server.game).then_some(Access::All),
            _ => None,
        };
        let access =
            access.ok_or_else(|| Error::permission_denied("you may not read this topic"))?;
        let mut page = self.page(&topic, &request.page_token).await?;
        page.cells.retain(|cell| access.allows(cell));
        if let Actor::Player(player) = &actor {
            page.cells = self.visibility.for_player(player, &topic, &page.cells).await?;
        } else {
            page.cells = self.visibility.for_game(actor.game(), &topic, &page.cells);
        }
        page.cells.retain(|cell| !cell.deleted);
        Ok(page)
    }

    /// Reads a player's topic for a game's server.
    async fn read_player(&self, game: &str, player: &str, token: &str) -> Result<ReadResponse> {
        let player = self.accounts.id_in_game(player, game).await?;
        let mut page = self.page(&Topic::player(&player), token).await?;
        // A player is invisible only to other players. The last page has what is held back from those.
        let hidden = self.presence.hidden(&player, game).await?;
        let access =
            Access::types([ONLINE.into(), SEEN.into(), PROFILE.into(), presence_type(game)]);
        page.cells.retain(|cell| {
            access.allows(cell) && hidden.iter().all(|newer| newer.address() != cell.address())
        });
        page.cells = self.visibility.for_game(game, &Topic::player(&player), &page.cells);
        page.cells.retain(|cell| !cell.deleted);
        if page.next_page_token.is_empty() {
            page.cells.extend(hidden.into_iter().filter(|cell| cell.is_live(self.core.now())));
        }
        Ok(page)
    }

    /// The topic may be someone's private chat, so this is audited.
    pub(super) async fn read_for_admin(
        &self,
        admin: Admin,
        request: ReadRequest,
    ) -> Result<ReadResponse> {
        let topic = Topic::parse("topic", &request.topic)?;
        self.audit.record_reading("", admin.did(Action::TopicRead, topic.as_str())).await?;
        let page = self.page(&topic, &request.page_token).await?;
        Ok(ReadResponse { cells: visibility::unfiltered(&topic, &page.cells), ..page })
    }

    /// A page token is sealed, since it names a cell that the reader may not be shown.
    async fn page(&self, topic: &Topic, sealed_token: &str) -> Result<ReadResponse> {
        let token = &self.core.open_page_token(sealed_token)?;
        let scan = Scan { descending: topic.is_log(), ..Scan::all() };
        let Page { items, next_page_token } = self.core.page(topic, scan, token).await?;
        Ok(ReadResponse {
            cells: items,
            next_page_token: self.core.seal_page_token(next_page_token),
        })
    }

    /// A player may read exactly what their connection would follow.
    async fn player_access(&self, player: &Player, topic: &Topic) -> Result<Option<Access>> {
        let roots = Topic::roots(&player.id, &player.game);
        if roots.contains(topic) {
            return Ok(Some(Access::All));
        }
        let mut links = Vec::new();
        for root in &roots {
            links.extend(
                self.core.store.scan(root, &Scan::under(LINK, topic.as_str(), b'#')).await?,
            );
        }
        // A custom topic's name may itself contain "#".
        links.retain(|cell| link::target(cell).is_some_and(|(target, _)| target == topic.as_str()));
        links.retain(|cell| cell.is_live(self.core.now()));
        let access = |links: &[Cell]| {
            links.iter().filter_map(|cell| link::access(cell, &player.game)).reduce(Access::union)
        };
        if matches!(topic.kind(), Some(TopicKind::Player { .. }))
            && access(&links) != Some(Access::All)
        {
            let mut shared = self.shared_links(player, topic).await?;
            let replaces = |own: &&Cell| Scope::of(own).is_some_and(|scope| scope.replaces);
            shared.retain(|link| links.iter().filter(replaces).all(|own| own.key != link.key));
            links.extend(shared);
        }
        Ok(access(&links))
    }

    /// Returns the links to a topic in the rooms whose links a player follows.
    async fn shared_links(&self, player: &Player, topic: &Topic) -> Result<Vec<Cell>> {
        let home = Topic::home(&player.id);
        let mut rooms = self.core.cells(&home, Scan::under(LINK, "room", b'/')).await?;
        rooms.retain(|cell| link::access(cell, &player.game) == Some(Access::AllAndLinks));
        let mut links = Vec::new();
        for (room, _) in rooms.iter().filter_map(link::target) {
            let scan = Scan::under(LINK, topic.as_str(), b'#');
            links.extend(self.core.store.scan(&Topic::trusted(room), &scan).await?);
        }
        Ok(links)
    }
}
