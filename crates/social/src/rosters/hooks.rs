//! What a game's filter and its hook are asked about groups and teams.

use guildhall_core::{hidden_in, prelude::*};
use guildhall_identity::text;

use super::{Involved, Roster, Rosters};

const NAME: HookPoint = HookPoint::new("room.name").with_text(check_rewritten_name);
const CREATE_GROUP: HookPoint = HookPoint::new("room.create").with_text(check_rewritten_name);
const CREATE_TEAM: HookPoint = HookPoint::new("team.create").with_text(check_rewritten_name);
const JOIN_ROOM: HookPoint = HookPoint::new("room.join");
const JOIN_TEAM: HookPoint = HookPoint::new("team.join");
pub const INVITE: HookPoint = HookPoint::new("invitation.send");
pub const POINTS: [HookPoint; 6] = [NAME, CREATE_GROUP, CREATE_TEAM, JOIN_ROOM, JOIN_TEAM, INVITE];

fn check_rewritten_name(name: &str) -> Result<String> {
    text::name("text", name)
}

/// A name that may be given to a room or a team.
pub struct Name {
    text: String,
    hidden_in: hidden_in::Games,
}

impl Roster {
    pub fn set_name(&mut self, name: &Name) {
        if self.name != name.text {
            self.name.clone_from(&name.text);
            self.name_hidden_in.clone_from(&name.hidden_in);
        }
    }

    /// Returns a hook's request about this group or team.
    pub fn hook_request(&self, id: &str) -> HookRequest {
        let kind = if self.is_team() { self.team_kind() } else { self.room_kind().as_str() };
        HookRequest { room_id: id.into(), kind: kind.into(), ..HookRequest::default() }
    }
}

impl Rosters {
    /// Checks a name that a caller gives, apart from asking the hook.
    pub async fn check_name(&self, actor: &Actor, typed: &str) -> Result<Name> {
        let text = text::name("name", typed)?;
        let Some(player) = actor.player().filter(|_| !text.is_empty()) else {
            return Ok(Name { text, hidden_in: hidden_in::Games::new() });
        };
        let account = self.accounts.recent(player).await?;
        account.check_not_muted(actor.game(), self.core.now())?;
        self.games.rules(actor.game()).await?.check_words("name", &text)?;
        Ok(Name { text, hidden_in: account.silenced_in(self.core.now()) })
    }

    /// Checks a new name for a roster. The hook is asked only if `check_role` lets the caller rename it.
    pub async fn check_new_name(
        &self,
        actor: &Actor,
        id: &str,
        typed: &str,
        check_role: impl Fn(&Roster) -> Result<()> + Sync,
    ) -> Result<Name> {
        let mut name = self.check_name(actor, typed).await?;
        if let Actor::Player(player) = actor
            && self.hooks.is_asked(NAME, &player.game)
            && !name.text.is_empty()
        {
            let roster = self.get(id, &Involved::caller(actor)).await?;
            check_role(&roster)?;
            let request = || HookRequest { text: name.text.clone(), ..roster.hook_request(id) };
            let is_unchanged = async || Ok(roster.name == name.text);
            let rewritten = self.hooks.ask(NAME, player, "", request, is_unchanged).await?;
            name.text = rewritten.unwrap_or(name.text);
        }
        Ok(name)
    }

    /// Asks the hook about a new group or team and about its name, which it may rewrite.
    pub(super) async fn ask_to_create(
        &self,
        player: &Player,
        id: &str,
        new: &mut Roster,
    ) -> Result<()> {
        let create = if new.is_team() { CREATE_TEAM } else { CREATE_GROUP };
        let name = (!new.name.is_empty()).then_some(NAME);
        for point in name.into_iter().chain([create]) {
            let capacity = new.capacity as u32;
            let request =
                || HookRequest { text: new.name.clone(), capacity, ..new.hook_request(id) };
            let exists = async || Ok(self.get(id, &Involved::nobody()).await?.exists());
            // The id is the same for a retry.
            if let Some(rewritten) = self.hooks.ask(point, player, id, request, exists).await? {
                new.name = rewritten;
            }
        }
        Ok(())
    }

    /// Asks a game's hook whether a player may join. `join` is first tried on a copy, so that the hook
    /// hears neither of a join that would fail nor of a retry.
    pub async fn ask_to_join(
        &self,
        (game, player): (&str, &str),
        id: &str,
        involved: &Involved,
        join: impl Fn(&mut Roster, Timestamp) -> Result<()> + Sync,
    ) -> Result<()> {
        if !self.hooks.is_asked(JOIN_TEAM, game) && !self.hooks.is_asked(JOIN_ROOM, game) {
            return Ok(());
        }
        let mut before = self.get(id, &involved.clone().and(player)).await?;
        before.forget_expired(self.core.now());
        let mut after = before.clone();
        join(&mut after, self.core.now())?;
        if after == before {
            return Ok(());
        }
        let point = if after.is_team() { JOIN_TEAM } else { JOIN_ROOM };
        let request = HookRequest {
            game: game.into(),
            player_id: player.into(),
            ..after.hook_request(&after.listing(id).id)
        };
        Box::pin(self.hooks.ask_about(point, "", request)).await.map(drop)
    }
}
