//! What callers are shown of an account.

use std::cmp::Reverse;

use guildhall_model::{Timestamp, proto};

use super::rules::{Account, AgeBand, Ban, Sanction, SignIn, State, WayIn};
use crate::Api;

pub fn card(id: &str, account: &Account) -> proto::Card {
    let [display_name, avatar, handle] = account.shown().map(|(_, value)| value.to_owned());
    proto::Card { player_id: id.into(), display_name, avatar, handle }
}

pub fn age_band(api: &Api, account: &Account) -> String {
    account.age_band().unwrap_or(api.settings.unknown_age).as_str().into()
}

pub fn chats_only_with_friends(api: &Api, account: &Account) -> bool {
    !api.settings.children_chat_with_anyone
        && account.age_band().unwrap_or(api.settings.unknown_age) == AgeBand::Child
}

/// The one game that a sign-in may learn about, if a game's server could have made it.
fn confined_to<'a>(account: &'a Account, viewer: Option<&str>) -> Option<&'a str> {
    let sign_in = account.sign_ins.iter().find(|sign_in| Some(sign_in.id.as_str()) == viewer)?;
    (!sign_in.method.can_prove()).then_some(&sign_in.game)
}

/// For a sign-in, or with none for support and exports.
pub fn account(api: &Api, id: &str, account: &Account, viewer: Option<&str>) -> proto::Account {
    let (only, now) = (confined_to(account, viewer), api.env.now());
    let masked = |own: &WayIn| match only {
        Some(game) if own.way.game() != Some(game) => {
            proto::WayIn { label: String::new(), ..way_in(own) }
        }
        _ => way_in(own),
    };
    let backup_codes = account.codes.get(&super::rules::CodeKind::Backup);
    let profile = &account.profile;
    let card = proto::Card {
        player_id: id.into(),
        display_name: profile.display_name.value.clone(),
        avatar: profile.avatar.value.clone(),
        handle: profile.handle.value.clone(),
    };
    proto::Account {
        player_id: id.into(),
        created_at: account.created_at,
        card: card.into(),
        friend_code: profile.friend_code.value.clone(),
        age_band: age_band(api, account),
        games: account.games.keys().cloned().collect(),
        ways_in: account.ways_in.iter().map(masked).collect(),
        backup_codes_left: backup_codes.map_or(0, |codes| codes.hashes.len() as u32),
        bans: sanctions(account, Sanction::Ban, only, now),
        mutes: sanctions(account, Sanction::Mute, only, now),
        settings: account.settings.shown().into(),
        unverified_email: account
            .unverified_email
            .clone()
            .filter(|_| only.is_none())
            .unwrap_or_default(),
        former_player_ids: account.aliases.keys().cloned().collect(),
    }
}

pub fn way_in(WayIn { id, way, added_at, removed_at, origin }: &WayIn) -> proto::WayIn {
    let (issuer, label) = way.issuer_and_label();
    proto::WayIn {
        id: id.clone(),
        kind: way.kind().into(),
        issuer: issuer.into(),
        label: label.into(),
        added_at: *added_at,
        removed_at: *removed_at,
        former_player_id: origin.clone().unwrap_or_default(),
    }
}

/// Those in force in one game, or in any.
pub fn sanctions(
    account: &Account,
    kind: Sanction,
    game: Option<&str>,
    now: Timestamp,
) -> Vec<proto::Ban> {
    let applies = |own: &&Ban| {
        own.kind == kind && own.is_in_force(now) && game.is_none_or(|game| own.holds_in(game))
    };
    account.bans.iter().filter(applies).map(ban).collect()
}

pub fn ban(ban: &Ban) -> proto::Ban {
    let Ban { game, until, reason, by_admin, .. } = ban.clone();
    proto::Ban { game: game.unwrap_or_default(), until: until.unwrap_or(0), reason, by_admin }
}

pub fn devices(account: &Account, viewer: Option<&str>) -> Vec<proto::Device> {
    let secrets = account.ways_in.iter().filter(|way_in| way_in.way.is_device());
    let mut devices = Vec::from_iter(secrets.map(|way_in| proto::Device {
        id: way_in.id.clone(),
        name: way_in.way.issuer_and_label().1.into(),
        last_seen_at: way_in.added_at,
        ..Default::default()
    }));
    for sign_in @ SignIn { id, game, device_name, used_at, .. } in &account.sign_ins {
        let index = devices.iter().position(|device| device.id == sign_in.device_id());
        let index = index.unwrap_or_else(|| {
            devices.push(proto::Device { id: sign_in.device_id().into(), ..Default::default() });
            devices.len() - 1
        });
        let device = &mut devices[index];
        if !device_name.is_empty() {
            device.name.clone_from(device_name);
        }
        if !device.games.contains(game) {
            device.games.push(game.clone());
        }
        device.last_seen_at = device.last_seen_at.max(*used_at);
        device.current |= Some(id.as_str()) == viewer;
    }
    if let Some(only) = confined_to(account, viewer) {
        devices.iter_mut().for_each(|device| device.games.retain(|game| game == only));
        devices.retain(|device| !device.games.is_empty());
    }
    devices.sort_by_key(|device| Reverse(device.last_seen_at));
    devices
}

pub fn deletion(account: &Account) -> proto::Deletion {
    let (state, erase_at) = match account.state {
        State::Deleting { erase_at } => ("scheduled", erase_at),
        State::Erasing => ("erasing", 0),
        State::Erased { at } => ("complete", at),
        _ => ("none", 0),
    };
    proto::Deletion { state: state.into(), erase_at }
}

pub fn details(api: &Api, id: &str, mut whole: Account) -> proto::PlayerDetails {
    whole.tidy(api.env.now(), api.settings.undo_period);
    proto::PlayerDetails {
        account: account(api, id, &whole, None).into(),
        removed_ways_in: whole.removed_ways_in.iter().map(way_in).collect(),
        devices: devices(&whole, None),
        deletion: deletion(&whole).into(),
    }
}
