//! What a player shows, and finding players by it.

use std::sync::Arc;

use guildhall_model::{
    Cell, Error, Result,
    limits::{AVATAR_BYTES_MAX, CARDS_MAX, DISPLAY_NAME_CHARS_MAX},
    names::{check_count, check_name, too_long},
    proto::{
        self, Card, FindPlayerRequest, GetAccountRequest, GetCardsRequest, GetCardsResponse,
        PlayerSettings, UpdateProfileRequest, UpdateSettingsRequest, find_player_request::By,
    },
};

use crate::{
    Api,
    accounts::{
        change::{change, resolve},
        claims,
        rules::{Account, no_such_player},
        typed, views,
    },
    auth::{Actor, Admin, Player, Rate},
    concurrently, game_settings,
};

const FRIEND_CODE_CHARS: usize = 10;

pub async fn with_handle(api: &Api, typed: &str) -> Result<(String, Account)> {
    with_claim(api, handle_claim(api, &typed::handle(typed)?)).await
}

pub async fn with_friend_code(api: &Api, typed: &str) -> Result<(String, Account)> {
    with_claim(api, friend_code_claim(api, typed)?).await
}

async fn with_claim(api: &Api, claim: String) -> Result<(String, Account)> {
    claims::owner(api, &claim)
        .await?
        .filter(|(_, account)| account.is_open())
        .ok_or_else(no_such_player)
}

pub fn handle_claim(api: &Api, handle: &typed::Handle) -> String {
    claims::name(api, "handle", &[&handle.folded])
}

pub fn friend_code_claim(api: &Api, typed: &str) -> Result<String> {
    Ok(claims::name(api, "friend-code", &[&typed::code("friendCode", typed, FRIEND_CODE_CHARS)?]))
}

pub async fn get_account(
    api: Arc<Api>,
    player: Player,
    _: GetAccountRequest,
) -> Result<proto::Account> {
    let account = change(&api, &player.id, |account: &mut Account, now| {
        account.admit(&player.sign_in, now)?;
        if account.profile.friend_code.value.is_empty() {
            let code = typed::spell(&api.env.random::<FRIEND_CODE_CHARS>());
            let (shown, claim) =
                (typed::in_groups(&code, FRIEND_CODE_CHARS / 2), friend_code_claim(&api, &code)?);
            account.profile.friend_code.set(&shown, Some(claim), 0);
        }
        Ok(None)
    })
    .await?;
    Ok(views::account(&api, &player.id, &account, Some(&player.sign_in)))
}

pub async fn update(api: Arc<Api>, player: Player, request: UpdateProfileRequest) -> Result<Card> {
    let UpdateProfileRequest { display_name, avatar, handle, timestamp } = request;
    Cell::check_timestamp(timestamp, api.env.now())?;
    check_texts(
        display_name.as_deref().unwrap_or_default(),
        avatar.as_deref().unwrap_or_default(),
    )?;
    for (field, text) in [("displayName", &display_name), ("handle", &handle)] {
        game_settings::of(&api, &player.game)
            .await?
            .check_words(field, text.as_deref().unwrap_or_default())?;
    }
    let handle = match handle.as_deref() {
        None => None,
        Some("") => Some((String::new(), None)),
        Some(typed) => {
            let handle = typed::handle(typed)?;
            Some((handle.shown.clone(), Some(handle_claim(&api, &handle))))
        }
    };
    let account = change(&api, &player.id, |account: &mut Account, now| {
        account.admit(&player.sign_in, now)?;
        api.auth.rates.spend(Rate::PROFILE_CHANGES, &player.id)?;
        let profile = &mut account.profile;
        display_name.iter().for_each(|name| profile.display_name.set(name, None, timestamp));
        avatar.iter().for_each(|avatar| profile.avatar.set(avatar, None, timestamp));
        handle
            .iter()
            .for_each(|(shown, claim)| profile.handle.set(shown, claim.clone(), timestamp));
        Ok(None)
    })
    .await?;
    Ok(views::card(&player.id, &account))
}

pub(super) fn check_texts(display_name: &str, avatar: &str) -> Result<()> {
    if display_name.chars().count() > DISPLAY_NAME_CHARS_MAX {
        return Err(Error::invalid_argument(format!(
            "displayName is limited to {DISPLAY_NAME_CHARS_MAX} characters"
        )));
    }
    if avatar.len() > AVATAR_BYTES_MAX {
        return Err(too_long("avatar", avatar.len(), AVATAR_BYTES_MAX));
    }
    match [("displayName", display_name), ("avatar", avatar)]
        .iter()
        .find(|(_, text)| text.contains(char::is_control))
    {
        Some((field, _)) => {
            Err(Error::invalid_argument(format!("{field} contains a control character")))
        }
        None => Ok(()),
    }
}

pub async fn get_cards(
    api: Arc<Api>,
    caller: Actor,
    request: GetCardsRequest,
) -> Result<GetCardsResponse> {
    cards(&api, request.player_ids, |id, account| card_for(&caller, id, account)).await
}

pub async fn get_any_cards(
    api: Arc<Api>,
    _: Admin,
    request: GetCardsRequest,
) -> Result<GetCardsResponse> {
    cards(&api, request.player_ids, |id, account| {
        account.exists().then(|| views::card(id, account))
    })
    .await
}

async fn cards(
    api: &Api,
    ids: Vec<String>,
    show: impl Fn(&str, &Account) -> Option<Card>,
) -> Result<GetCardsResponse> {
    check_count("playerIds", ids.len(), CARDS_MAX)?;
    ids.iter().try_for_each(|id| check_name("an entry of playerIds", id))?;
    let accounts = concurrently(ids.iter().map(|id| resolve(api, id))).await?;
    let shown = ids
        .into_iter()
        .zip(accounts)
        .filter_map(|(asked, (id, account))| Some((asked, show(&id, &account.value)?)));
    Ok(GetCardsResponse { cards: shown.collect() })
}

pub async fn find(api: Arc<Api>, caller: Actor, request: FindPlayerRequest) -> Result<Card> {
    let (id, account) = match request.by {
        Some(By::Handle(typed)) => with_handle(&api, &typed).await?,
        Some(By::FriendCode(typed)) => with_friend_code(&api, &typed).await?,
        None => return Err(Error::invalid_argument("one of handle and friendCode is required")),
    };
    card_for(&caller, &id, &account).ok_or_else(no_such_player)
}

pub async fn update_settings(
    api: Arc<Api>,
    player: Player,
    request: UpdateSettingsRequest,
) -> Result<PlayerSettings> {
    let UpdateSettingsRequest { friend_requests, messages, invisible, timestamp } = request;
    Cell::check_timestamp(timestamp, api.env.now())?;
    let choices: [(_, _, &[&str]); 2] = [
        ("friendRequests", &friend_requests, &["anyone", "friends_of_friends", "nobody"]),
        ("messages", &messages, &["anyone", "friends"]),
    ];
    for (field, value, allowed) in choices {
        if value.as_deref().is_some_and(|value| !allowed.contains(&value)) {
            return Err(Error::invalid_argument(format!("{field} must be one of {allowed:?}")));
        }
    }
    let account = change(&api, &player.id, |account: &mut Account, now| {
        account.admit(&player.sign_in, now)?;
        api.auth.rates.spend(Rate::PROFILE_CHANGES, &player.id)?;
        friend_requests
            .iter()
            .for_each(|value| account.settings.friend_requests.set(value, None, timestamp));
        messages.iter().for_each(|value| account.settings.messages.set(value, None, timestamp));
        invisible.iter().for_each(|invisible| account.set_invisible(*invisible, timestamp, now));
        Ok(None)
    })
    .await?;
    Ok(account.settings.shown())
}

fn card_for(caller: &Actor, id: &str, account: &Account) -> Option<Card> {
    let may_see = match caller {
        Actor::Game(server) => account.plays(&server.game),
        _ => account.is_open(),
    };
    may_see.then(|| views::card(id, account))
}
