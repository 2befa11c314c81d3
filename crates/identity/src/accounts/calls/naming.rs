//! Changing a player's name, handle and avatar.

use futures::future::try_join;
use guildhall_core::{hidden_in::Games, prelude::*};

use crate::{
    accounts::{
        Accounts, claims,
        limits::*,
        rules::{Account, Field},
    },
    audit::{Action, Source},
    text, typed,
};

pub const NAME_HOOK: HookPoint =
    HookPoint::new("profile.name").with_text(|name| text::name("text", name));
const HANDLE_HOOK: HookPoint = NAME_HOOK.with_text(|handle| Ok(typed::handle(handle)?.shown));

/// A handle, and the claims that keep it and those that look like it from everyone else.
#[derive(Default)]
struct ClaimedHandle {
    shown: String,
    claim: Option<String>,
    look_alikes: BTreeSet<String>,
}

impl Accounts {
    pub(super) async fn update_profile(
        &self,
        player: Player,
        request: UpdateProfileRequest,
    ) -> Result<Card> {
        let UpdateProfileRequest { display_name, avatar, handle, timestamp } = request;
        Cell::check_timestamp(timestamp, self.core.now())?;
        check_avatar(avatar.as_deref().unwrap_or_default())?;
        let name = display_name.map(|typed| text::name("displayName", &typed)).transpose()?;
        let spell = |typed: String| {
            if typed.is_empty() { Ok(typed) } else { typed::handle(&typed).map(|it| it.shown) }
        };
        let handle = handle.map(spell).transpose()?;
        self.core.rates.spend(PROFILE_CHANGES, &player.id)?;
        let (name, handle) = try_join(
            self.moderated(&player, NAME_HOOK, "displayName", name, timestamp),
            self.moderated(&player, HANDLE_HOOK, "handle", handle, timestamp),
        )
        .await?;
        let handle = match handle {
            Some(handle) => Some(self.claim_handle(&player.id, &handle).await?),
            None => None,
        };

        let update = |account: &mut Account, now| {
            account.admit(&player.sign_in, now)?;
            let before = account.profile.clone();
            account.profile.display_name.set_if_given(&name, timestamp);
            account.profile.avatar.set_if_given(&avatar, timestamp);
            if let Some(handle) = &handle {
                let field = &mut account.profile.handle;
                field.set(&handle.shown, handle.claim.clone(), timestamp);
                // A handle from release 0.1.0 stays valid, whatever looks like it.
                if field.claim != before.handle.claim {
                    field.look_alikes.clone_from(&handle.look_alikes);
                }
            }
            let silenced_in = account.silenced_in(now);
            let mut has_written = false;
            for ((_, old), new) in before.fields().into_iter().zip(account.profile.fields_mut()) {
                has_written |= hide_if_new(new, old, &silenced_in);
            }
            if has_written {
                account.check_not_muted(&player.game, now)?;
            }
            Ok(None)
        };
        Ok(self.card_in(&player.game, &player.id, &self.change(&player.id, update).await?))
    }

    /// Puts a new name before the game's filter and its hook.
    async fn moderated(
        &self,
        player: &Player,
        point: HookPoint,
        field: &str,
        name: Option<String>,
        stamp: Timestamp,
    ) -> Result<Option<String>> {
        let Some(text) = name.clone().filter(|name| !name.is_empty()) else { return Ok(name) };
        self.games.rules(&player.game).await?.check_words(field, &text)?;
        let request =
            || HookRequest { text: text.clone(), kind: field.into(), ..Default::default() };
        let has_taken_effect = async || {
            let account = self.current(&player.id).await?;
            let is_set = |(key, held): &(&str, &Field)| *key == field && held.keeps(&text, stamp);
            Ok(account.profile.fields().iter().any(is_set))
        };
        let retry_id = retry_id_of(stamp);
        let rewritten = self.hooks.ask(point, player, &retry_id, request, has_taken_effect).await?;
        Ok(rewritten.or(name))
    }

    async fn claim_handle(&self, player: &str, shown: &str) -> Result<ClaimedHandle> {
        if shown.is_empty() {
            return Ok(ClaimedHandle::default());
        }
        let handle = typed::handle(shown)?;
        let claim = |folded: &String| self.claim("handle", &[folded]);
        // A handle from release 0.1.0 has no claims on those that look like it, so it is looked for.
        for folded in handle.in_other_scripts() {
            if self.owner(&claim(&folded)).await?.is_some_and(|(owner, _)| owner != player)
                && !self.current(player).await?.has_claim(&claim(&handle.folded))
            {
                return Err(claims::conflict(&claim(&folded)));
            }
        }
        Ok(ClaimedHandle {
            claim: Some(claim(&handle.folded)),
            look_alikes: handle.look_alikes().iter().map(claim).collect(),
            shown: handle.shown,
        })
    }

    pub(super) async fn reset_name(
        &self,
        server: GameServer,
        ResetNameRequest { player_id, mut fields }: ResetNameRequest,
    ) -> Result<()> {
        if fields.is_empty() {
            fields.push("displayName".into());
        }
        let keys = Account::default().profile.fields().map(|(key, _)| key);
        if fields.len() > keys.len() || fields.iter().any(|field| !keys.contains(&field.as_str())) {
            bail!(invalid_argument, "fields may have only {keys:?}");
        }
        let player = self.id_in_game(&player_id, &server.game).await?;
        let reset = |account: &mut Account, _| {
            for (key, field) in keys.iter().zip(account.profile.fields_mut()) {
                if fields.iter().any(|asked| asked == key) && !field.value.is_empty() {
                    field.hidden_in.insert(server.game.clone());
                }
            }
            Ok(Some(server.did(Action::NameReset, fields.join(", "))))
        };
        self.change_current(player, reset).await.map(drop)
    }
}

/// If a field has a new text, hides that in the games where its author is silenced, and returns true.
fn hide_if_new(field: &mut Field, before: &Field, silenced_in: &Games) -> bool {
    let is_new = field.value != before.value && !field.value.is_empty();
    if is_new {
        field.hidden_in.clone_from(silenced_in);
    }
    is_new
}

fn check_avatar(avatar: &str) -> Result<()> {
    check_size("avatar", avatar, AVATAR_BYTES_MAX)?;
    if avatar.contains(char::is_control) {
        bail!(
            invalid_argument,
            BadFormat { field: "avatar" },
            "avatar contains a control character"
        );
    }
    Ok(())
}
