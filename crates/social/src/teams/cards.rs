//! Creating a team, and changing its card and its settings.

use guildhall_core::prelude::*;
use guildhall_identity::{
    games::{Permission, Rules},
    text,
};

use super::Teams;
use crate::{
    rosters::{Involved, RoomKind, Roster},
    visibility::with_game_code,
};

/// Every member of a party is in its record, and is checked against each newcomer's blocks.
const PARTY_MEMBERS_MAX: usize = 100;
/// Each member follows every other.
const LASTING_MEMBERS_MAX: usize = 500;
const TAG_CHARS_MAX: usize = 8;
const DESCRIPTION_BYTES_MAX: usize = 1000;
const BADGE_BYTES_MAX: usize = 512;
/// Each number adds up to four entries to the directory.
const NUMBERS_MAX: usize = 4;
/// One change can write a cell for each member, and dozens to the directory.
const UPDATES: Rate = Rate::new("changes to teams' settings by one player", 60, 200);

const TAG_HOOK: HookPoint = HookPoint::new("team.card").with_text(check_tag);
pub const DESCRIPTION_HOOK: HookPoint = HookPoint::new("team.card").with_text(check_description);

fn check_tag(typed: &str) -> Result<String> {
    let tag = text::name("tag", typed.trim().trim_start_matches('#'))?;
    if tag.chars().count() > TAG_CHARS_MAX {
        bail!(
            invalid_argument,
            TooLong { field: "tag", limit: TAG_CHARS_MAX, unit: "characters" },
            "tag is limited to {TAG_CHARS_MAX} characters"
        );
    }
    let is_one_word = tag.chars().all(|c| text::search_words(&format!("a{c}a")).len() == 1);
    if !is_one_word || tag.contains(|c: char| c.is_ascii_punctuation()) {
        bail!(invalid_argument, BadFormat { field: "tag" }, "tag may have only letters and digits");
    }
    Ok(tag)
}

fn check_description(typed: &str) -> Result<String> {
    check_text("description", typed, DESCRIPTION_BYTES_MAX).map(|()| typed.into())
}

/// Checks the form of the fields that a request gives, and puts them in their usual spelling.
fn normalise(changes: &mut UpdateTeamRequest) -> Result<()> {
    changes.tag = changes.tag.as_deref().map(check_tag).transpose()?;
    changes.description.as_deref().map(check_description).transpose()?;
    check_text("badge", changes.badge.as_deref().unwrap_or_default(), BADGE_BYTES_MAX)?;
    let language = changes.language.as_deref().map(|typed| text::language("language", typed));
    changes.language = language.transpose()?;
    check_count("numbers", changes.numbers.len(), NUMBERS_MAX)?;
    check_count("removeNumbers", changes.remove_numbers.len(), NUMBERS_MAX)?;
    changes.numbers.keys().try_for_each(|name| check_game_id("the name of a number", name))
}

/// Applies the changes to a team's card, apart from its name.
fn change_card(
    team: &mut Roster,
    changes: &UpdateTeamRequest,
    rules: &Rules,
    now: Timestamp,
) -> Result<()> {
    if let Some(tag) = &changes.tag {
        let is_unique = rules.for_teams(team.team_kind()).is_some_and(|rules| rules.unique_tags);
        team.has_unique_tag = is_unique;
        team.card.tag.clone_from(tag);
    }
    let card = &mut team.card;
    if let Some(is_listed) = changes.listed {
        card.listed_at = is_listed.then(|| card.listed_at.unwrap_or(now));
    }
    for (text, new) in [
        (&mut card.description, &changes.description),
        (&mut card.badge, &changes.badge),
        (&mut card.language, &changes.language),
    ] {
        new.iter().for_each(|new| text.clone_from(new));
    }
    card.closed_to_requests = changes.closed_to_requests.unwrap_or(card.closed_to_requests);
    card.numbers.retain(|name, _| !changes.remove_numbers.contains(name));
    card.numbers.extend(changes.numbers.clone());
    if card.numbers.len() > NUMBERS_MAX {
        bail!(invalid_argument, "a team is limited to {NUMBERS_MAX} numbers");
    }
    Ok(())
}

fn wants_unique_name(team: &Roster, rules: &Rules) -> bool {
    rules.for_teams(team.team_kind()).is_some_and(|rules| rules.unique_names)
}

/// Refuses a player's change to a field that is reserved for the game's server.
fn check_reserved_fields(
    actor: &Actor,
    rules: &Rules,
    before: &Roster,
    after: &Roster,
) -> Result<()> {
    let [old, new] = [before, after]
        .map(|team| json!(Team { listed: team.card.listed_at.is_some(), ..team.info("") }));
    let mut reserved =
        rules.settings.reserved_team_fields.iter().map(String::as_str).chain(["numbers"]);
    match reserved.find(|field| actor.player().is_some() && old[field] != new[field]) {
        Some(field) => bail!(
            permission_denied,
            Reserved { name: field },
            "only the game's server may change {field}"
        ),
        None => Ok(()),
    }
}

fn checked_capacity(capacity: u32, team: &Roster) -> Result<usize> {
    let min = team.seats_taken().max(1);
    let max = if team.is_party() { PARTY_MEMBERS_MAX } else { LASTING_MEMBERS_MAX };
    if (min..=max).contains(&(capacity as usize)) {
        return Ok(capacity as usize);
    }
    bail!(
        invalid_argument,
        OutOfRange { field: "capacity", min: min, max: max },
        "capacity must be from {min} to {max}"
    )
}

impl Teams {
    pub(super) async fn create(
        &self,
        player: Player,
        request: CreateTeamRequest,
    ) -> Result<TeamResponse> {
        let leader = player.id.clone();
        self.create_with_leader(&Actor::Player(player), &leader, request, BTreeMap::new()).await
    }

    pub(super) async fn create_with_leader(
        &self,
        actor: &Actor,
        leader: &str,
        request: CreateTeamRequest,
        numbers: BTreeMap<String, i64>,
    ) -> Result<TeamResponse> {
        let game = actor.game();
        let key = self.core.retry_key(&format!("team/{game}/{leader}"), &request.client_id)?;
        let team_id = with_game_code(&key, game);
        let (mut team, mut card) = self.new_team(game, &request, numbers).await?;
        let rules = self.games.rules(game).await?;
        self.check_texts(actor, (&team_id, &team), &mut card).await?;
        // A player chooses a new team's name, capacity and openness even if those are reserved.
        let without_card = team.clone();
        change_card(&mut team, &card, &rules, self.core.now())?;
        check_reserved_fields(actor, &rules, &without_card, &team)?;
        self.rosters.create(actor, (&team_id, team), &request.name, leader).await?;
        Ok(TeamResponse { team_id })
    }

    /// Returns a new team without its name, and the changes that give it its card.
    async fn new_team(
        &self,
        game: &str,
        request: &CreateTeamRequest,
        numbers: BTreeMap<String, i64>,
    ) -> Result<(Roster, UpdateTeamRequest)> {
        let mut team = Roster {
            kind: self.kind_named(game, &request.kind).await?,
            game: game.into(),
            open: request.open,
            open_to_friends: request.open_to_friends,
            ..Roster::default()
        };
        team.capacity = checked_capacity(request.capacity, &team)?;
        team.has_unique_name = wants_unique_name(&team, &*self.games.rules(game).await?);
        let mut card = UpdateTeamRequest {
            listed: Some(request.listed),
            tag: Some(request.tag.clone()),
            description: Some(request.description.clone()),
            badge: Some(request.badge.clone()),
            language: Some(request.language.clone()),
            closed_to_requests: Some(request.closed_to_requests),
            numbers: numbers.into_iter().collect(),
            ..Default::default()
        };
        normalise(&mut card)?;
        Ok((team, card))
    }

    /// Returns a new team with its name and its card, neither of which a filter or a hook is asked about.
    pub(super) async fn imported_team(
        &self,
        game: &str,
        request: &CreateTeamRequest,
        numbers: BTreeMap<String, i64>,
    ) -> Result<Roster> {
        let (mut team, card) = self.new_team(game, request, numbers).await?;
        change_card(&mut team, &card, &*self.games.rules(game).await?, self.core.now())?;
        team.name = text::name("name", &request.name)?;
        team.load_ranks(&self.games).await?;
        Ok(team)
    }

    /// Puts a player's new tag and description to the game's filter, and to its hook, which may rewrite them.
    async fn check_texts(
        &self,
        actor: &Actor,
        (id, team): (&str, &Roster),
        changes: &mut UpdateTeamRequest,
    ) -> Result<()> {
        let Actor::Player(player) = actor else { return Ok(()) };
        // Only the game understands a badge, so no filter applies to it.
        if changes.badge.as_ref().is_some_and(|badge| *badge != team.card.badge) {
            self.accounts
                .recent(&player.id)
                .await?
                .check_not_muted(&player.game, self.core.now())?;
        }
        for (field, point, new, old) in [
            ("tag", TAG_HOOK, &mut changes.tag, &team.card.tag),
            ("description", DESCRIPTION_HOOK, &mut changes.description, &team.card.description),
        ] {
            let Some(text) = new.as_mut().filter(|text| !text.is_empty() && *text != old) else {
                continue;
            };
            self.check_may_write(player, field, text).await?;
            let request =
                || HookRequest { text: text.clone(), field: field.into(), ..team.hook_request(id) };
            let has_been_created = async || {
                Ok(!team.exists() && self.rosters.get(id, &Involved::nobody()).await?.exists())
            };
            if let Some(rewritten) =
                self.hooks.ask(point, player, "", request, has_been_created).await?
            {
                *text = rewritten;
            }
        }
        Ok(())
    }

    /// Checks a text that strangers will read. Unlike a name, it is free text, as a message is.
    pub(super) async fn check_may_write(
        &self,
        player: &Player,
        field: &str,
        text: &str,
    ) -> Result<()> {
        let account = self.accounts.recent(&player.id).await?;
        account.check_not_muted(&player.game, self.core.now())?;
        if field != "tag" && account.controls().is_chat_off {
            bail!(permission_denied, ChatOff, "a parental control has turned chat off");
        }
        if field != "tag" && self.accounts.chats_only_with_friends(&account) {
            bail!(permission_denied, FriendsOnly, "a child's account writes only to friends");
        }
        self.games.rules(&player.game).await?.check_words(field, text)
    }

    pub(super) async fn update(
        &self,
        actor: Actor,
        mut changes: UpdateTeamRequest,
    ) -> Result<TeamResponse> {
        let team_id = std::mem::take(&mut changes.team_id);
        let involved = Involved::caller(&actor);
        let check_role = |team: &Roster| team.check_may(&actor, RoomKind::Team, Permission::Edit);
        normalise(&mut changes)?;
        if let Some(player) = actor.player() {
            self.core.rates.spend(UPDATES, player)?;
        }
        if changes.tag.is_some() || changes.description.is_some() || changes.badge.is_some() {
            let seen = self.rosters.get(&team_id, &involved).await?;
            check_role(&seen)?;
            self.check_texts(&actor, (&team_id, &seen), &mut changes).await?;
        }
        let name = match &changes.name {
            Some(typed) => {
                Some(self.rosters.check_new_name(&actor, &team_id, typed, check_role).await?)
            }
            None => None,
        };
        let rules = self.games.rules(actor.game()).await?;
        let update = |team: &mut Roster, now| {
            check_role(team)?;
            let before = team.clone();
            if let Some(capacity) = changes.capacity {
                team.capacity = checked_capacity(capacity, team)?;
            }
            if let Some(name) = &name {
                team.set_name(name);
                team.has_unique_name = wants_unique_name(team, &rules);
            }
            team.open = changes.open.unwrap_or(team.open);
            team.open_to_friends = changes.open_to_friends.unwrap_or(team.open_to_friends);
            change_card(team, &changes, &rules, now)?;
            check_reserved_fields(&actor, &rules, &before, team)
        };
        self.rosters.change(&team_id, &involved, update).await?;
        Ok(TeamResponse { team_id })
    }
}
