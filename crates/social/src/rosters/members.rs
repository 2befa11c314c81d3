//! The calls that groups and teams share. Each is told which kind of roster it is meant for.

use guildhall_core::prelude::*;
use guildhall_identity::webhooks;

use super::{
    INVITATIONS, Rosters, check_id, hooks,
    projection::{INVITATION_ID_PREFIX, RoomKind},
    rules::{Kind, PENDING_MAX, Role, Roster, not_a_member},
};
use crate::{friends::Contact, inbox, pushes::INVITATION_SENT};

impl Roster {
    /// Returns the caller's role, in a roster of the kind that a call is meant for.
    pub fn role_of(&self, actor: &Actor, meant_for: RoomKind) -> Result<Role> {
        let role = self.role(actor.player(), actor.game())?;
        if self.room_kind() != meant_for {
            let kind = self.room_kind().as_str();
            bail!(
                failed_precondition,
                WrongKindOfRoom,
                "this call is not for a room of the kind \"{kind}\""
            );
        }
        Ok(role)
    }
}

impl Rosters {
    /// Creates a group or a team with the caller as its leader. A retry gives the same `id`.
    pub async fn create(
        &self,
        player: &Player,
        id: &str,
        name: &str,
        mut new: Roster,
    ) -> Result<()> {
        new.set_name(&self.check_name(&player.into(), name).await?);
        self.core.rates.spend(super::NEW_ROOMS, &player.id)?;
        self.ask_to_create(player, id, &mut new).await?;
        let found = |roster: &mut Roster, now| {
            roster.found(&new, &player.id, now);
            Ok(())
        };
        self.change_membership(id, &player.id, found).await
    }

    pub async fn invite(
        &self,
        by: &Player,
        id: &str,
        player: &str,
        meant_for: RoomKind,
    ) -> Result<()> {
        let check_role =
            |roster: &Roster| roster.check_may_invite(roster.role_of(&by.into(), meant_for)?);
        let player = self.accounts.id_if_open(player).await?;
        check_id(id)?;
        let seen = self.entities.read(id).await?;
        check_role(&seen)?;
        self.core.rates.spend(INVITATIONS, &by.id)?;
        self.friends.check_contact(&by.id, &player, Contact::Invitation).await?;
        self.accounts.check_may_hear_of(&player, &seen.game).await?;
        let request = || HookRequest { other_player_id: player.clone(), ..seen.hook_request(id) };
        let is_invited =
            async || Ok(seen.invited.get(&player).is_some_and(|(_, from)| *from == by.id));
        self.hooks.ask(hooks::INVITE, by, "", request, is_invited).await?;
        let mut invitations = inbox::read(&self.core, &player).await?;
        invitations.retain(|held| held.id.starts_with(INVITATION_ID_PREFIX));
        let shown = invitations.extract_if(.., |held| held.room_id == id).next();
        if invitations.len() >= PENDING_MAX {
            bail!(
                resource_exhausted,
                LimitReached { what: "their_invitations", limit: PENDING_MAX },
                "this player has {PENDING_MAX} unanswered invitations, which is the limit"
            );
        }

        // An invitation's time is part of its event's id, so inviting again repeats the same event.
        let shown_at = shown.filter(|shown| shown.player_id == by.id).map(|shown| shown.created_at);
        let next_version = self.core.records.next_version(Some(seen.version));
        let at = shown_at.unwrap_or(stamps::time_of(next_version, self.core.now()));
        let event = webhooks::event(INVITATION_SENT, &seen.game, &player);
        let event = WebhookEvent { room_id: id.into(), ..event };
        let push = self.pushes.task(by, &format!("{id} {player} {at}"), event).await?;
        let invite = |roster: &mut Roster, change: &mut Change| {
            check_role(roster)?;
            change.tasks.extend(push.clone().filter(|_| shown_at.is_none()));
            roster.invite(&player, &by.id, at)
        };
        self.entities.change(id, invite).await?;
        // The player may have been online at the first invitation, so that nothing was pushed then.
        match push.filter(|_| shown_at.is_some()) {
            Some(push) => self.core.schedule(&push).await,
            None => Ok(()),
        }
    }

    /// Leaves a roster, or declines an invitation to it. Declining works from any game.
    pub async fn leave(&self, player: &Player, id: &str) -> Result<()> {
        let leave = |roster: &mut Roster, now| {
            let is_in_game = roster.is_in(&player.game);
            match roster.members.get_mut(&player.id) {
                Some(_) if !is_in_game => return Err(not_a_member()),
                // The other player can still write, which lists the room again.
                Some(member) if roster.kind == Kind::Direct => {
                    member.linked_until = 0;
                    member.listed_until = 0;
                    member.joined_at = now;
                }
                _ => roster.remove(&player.id),
            }
            Ok(())
        };
        self.change_membership(id, &player.id, leave).await
    }

    pub async fn kick(
        &self,
        actor: &Actor,
        id: &str,
        player: &str,
        meant_for: RoomKind,
    ) -> Result<()> {
        let player = self.accounts.current_id(player).await?;
        let kick = |roster: &mut Roster, now| match roster.role_of(actor, meant_for) {
            // This is a retry, after a game's server has kicked the last member.
            Err(_)
                if actor.player().is_none() && roster.game == actor.game() && !roster.exists() =>
            {
                Ok(())
            }
            role => roster.kick(&player, role?, now),
        };
        self.change_membership(id, &player, kick).await
    }

    pub async fn set_role(
        &self,
        actor: &Actor,
        id: &str,
        player: &str,
        role: &str,
        meant_for: RoomKind,
    ) -> Result<()> {
        let player = self.accounts.current_id(player).await?;
        let role = role.parse()?;
        self.change(id, |roster, _| {
            roster.set_role(&player, role, roster.role_of(actor, meant_for)?)
        })
        .await
        .map(drop)
    }
}
