//! The calls that groups and teams share. `is_meant` says which kinds of roster a call is for.

use guildhall_model::{Error, Result, limits::DISPLAY_NAME_CHARS_MAX, proto::WebhookEvent};

use super::{
    change::{change, change_membership, read},
    rules::{Kind, Role, Roster, not_a_member},
};
use crate::{
    Api, accounts,
    auth::{Actor, Player, Rate},
    friends, game_settings, inbox, webhooks,
};

type IsMeant = fn(&Roster) -> bool;

impl Roster {
    /// The caller's role, in a roster of the kind that a call is for.
    pub fn role_of(&self, actor: &Actor, is_meant: IsMeant) -> Result<Role> {
        let role = self.role(actor.player(), actor.game())?;
        if !is_meant(self) {
            return Err(Error::failed_precondition(format!(
                "this call is not for a room of the kind \"{}\"",
                self.listing("").kind
            )));
        }
        Ok(role)
    }
}

pub async fn check_title(api: &Api, actor: &Actor, name: &str) -> Result<()> {
    if name.chars().count() > DISPLAY_NAME_CHARS_MAX || name.contains(char::is_control) {
        return Err(Error::invalid_argument(format!(
            "name is limited to {DISPLAY_NAME_CHARS_MAX} characters, without control characters"
        )));
    }
    match actor {
        Actor::Player(player) if !name.is_empty() => {
            game_settings::check_speech(api, player, "name", name).await
        }
        _ => Ok(()),
    }
}

pub async fn invite(
    api: &Api,
    by: &Player,
    id: &str,
    player: &str,
    is_meant: IsMeant,
) -> Result<()> {
    let actor = Actor::Player(by.clone());
    let check = |roster: &Roster| roster.check_may_invite(roster.role_of(&actor, is_meant)?);
    let (player, roster) = (accounts::open_id(api, player).await?, read(api, id).await?.value);
    check(&roster)?;
    api.auth.rates.spend(Rate::INVITATIONS, &by.id)?;
    friends::check_contact(api, &by.id, &player).await?;
    inbox::check_room_for_invitation(api, &player, id).await?;
    change(api, id, |roster, now| check(roster).and_then(|()| roster.invite(&player, &by.id, now)))
        .await?;
    // The inbox decides, since it leaves out what a block hides and what was answered before.
    let Some(invited_at) = inbox::invited_at(api, &player, id).await? else { return Ok(()) };
    let (r#type, cause) = ("invitation.sent".into(), format!("{id} {player} {invited_at}"));
    let event =
        WebhookEvent { r#type, player_id: player, room_id: id.into(), ..Default::default() };
    webhooks::tell_if_offline(api, by, &cause, event).await
}

/// An invitation can be declined from any game.
pub async fn leave(api: &Api, player: &Player, id: &str) -> Result<()> {
    change_membership(api, id, &player.id, |roster, now| {
        let is_in_game = roster.is_in(&player.game);
        match roster.members.get_mut(&player.id) {
            Some(_) if !is_in_game => return Err(not_a_member()),
            Some(member) if roster.kind == Kind::Direct => {
                (member.linked_until, member.listed_until, member.joined_at) = (0, 0, now);
            }
            _ => roster.remove(&player.id),
        }
        Ok(())
    })
    .await
}

pub async fn kick(
    api: &Api,
    actor: &Actor,
    id: &str,
    player: &str,
    is_meant: IsMeant,
) -> Result<()> {
    let player = accounts::current_id(api, player).await?;
    change_membership(api, id, &player, |roster, now| match roster.role_of(actor, is_meant) {
        // A retry, after a game's server has kicked the last member.
        Err(_) if actor.player().is_none() && roster.game == actor.game() && !roster.exists() => {
            Ok(())
        }
        role => roster.kick(&player, role?, now),
    })
    .await
}

pub async fn set_role(
    api: &Api,
    actor: &Actor,
    id: &str,
    (player, role): (&str, &str),
    is_meant: IsMeant,
) -> Result<()> {
    let (player, role) = (accounts::current_id(api, player).await?, role.parse()?);
    change(api, id, |roster, _| roster.set_role(&player, role, roster.role_of(actor, is_meant)?))
        .await
        .map(drop)
}
