use std::sync::Arc;

use guildhall_model::{
    Cell, Error, Result, Topic, TopicKind,
    link::{self, Access},
    names::{HIDDEN_PREFIX, LINK, ONLINE, PROFILE, SEEN, presence_type},
    proto::{ReadRequest, ReadResponse},
};
use guildhall_store::Scan;

use crate::{
    Api, accounts,
    audit::{self, Action},
    auth::{Actor, Admin, GameServer, Player},
    paging, presence,
};

pub async fn read(api: Arc<Api>, actor: Actor, request: ReadRequest) -> Result<ReadResponse> {
    let mut topic = Topic::parse("topic", &request.topic)?;
    let access = match &actor {
        Actor::Player(player) => player_access(&api, player, &topic).await?,
        Actor::Game(server) => server_access(&api, server, &mut topic).await?,
    };
    let access = access.ok_or_else(|| Error::permission_denied("you may not read this topic"))?;
    let (mut cells, next_page_token) = page(&api, &topic, &request.page_token).await?;
    if let (Actor::Game(server), Some(TopicKind::Player { player })) = (&actor, topic.kind()) {
        // Invisibility is towards other players. The last page has what it holds back.
        let hidden = presence::hidden(
            &api,
            player,
            &format!("{HIDDEN_PREFIX}{}", presence_type(&server.game)),
        )
        .await?;
        cells.retain(|cell| hidden.iter().all(|newer| newer.address() != cell.address()));
        cells.extend(
            hidden
                .into_iter()
                .filter(|cell| next_page_token.is_empty() && cell.is_live(api.env.now())),
        );
    }
    cells.retain(|cell| access.allows(cell));
    Ok(ReadResponse { cells, next_page_token })
}

/// It may be someone's private chat, so it is audited.
pub async fn read_for_admin(
    api: Arc<Api>,
    admin: Admin,
    request: ReadRequest,
) -> Result<ReadResponse> {
    let topic = Topic::parse("topic", &request.topic)?;
    audit::record_look(&api, "", &admin.did(Action::TopicRead, topic.as_str())).await?;
    let (cells, next_page_token) = page(&api, &topic, &request.page_token).await?;
    Ok(ReadResponse { cells, next_page_token })
}

async fn page(api: &Api, topic: &Topic, token: &str) -> Result<(Vec<Cell>, String)> {
    paging::page(api, topic, Scan { descending: topic.is_log(), ..Scan::all() }, token).await
}

/// Exactly what the player's connection would follow.
async fn player_access(api: &Api, player: &Player, topic: &Topic) -> Result<Option<Access>> {
    let roots = Topic::roots(&player.id, &player.game);
    if roots.contains(topic) {
        return Ok(Some(Access::All));
    }
    let mut links = Vec::new();
    for root in &roots {
        links.extend(api.store.scan(root, &Scan::under(LINK, topic.as_str(), b'#')).await?);
    }
    // A custom topic's name may itself contain "#".
    links.retain(|cell| link::target(cell).is_some_and(|(target, _)| target == topic.as_str()));
    links.retain(|cell| cell.is_live(api.env.now()));
    Ok(links.iter().filter_map(|cell| link::access(cell, &player.game)).reduce(Access::union))
}

/// Also turns a former id's topic into the current one.
async fn server_access(
    api: &Api,
    server: &GameServer,
    topic: &mut Topic,
) -> Result<Option<Access>> {
    Ok(match topic.kind() {
        Some(TopicKind::Custom { game, .. } | TopicKind::Game { game }) if game == server.game => {
            Some(Access::All)
        }
        Some(TopicKind::Player { player }) => {
            *topic = Topic::player(&accounts::id_in_game(api, player, &server.game).await?);
            Some(Access::types([
                ONLINE.into(),
                SEEN.into(),
                PROFILE.into(),
                presence_type(&server.game),
            ]))
        }
        _ => None,
    })
}
