//! Finding listed teams. A search reads a bounded part of the directory, and then the cards of the
//! teams that it finds. So its cost has a limit, however many teams there are.

mod query;

use std::cmp::Reverse;

use guildhall_core::{bad_page_token, hidden_in, prelude::*};

use self::query::{Plan, Query, Range};
use super::Teams;
use crate::rosters::{directory::Directory, not_open};

const PAGE_TEAMS: usize = 20;
/// These are the sizes of the reads for one page. After the last, a page is short rather than slow.
const SCAN_SIZES: [usize; 7] = [24, 24, 50, 100, 200, 300, 300];
const CARDS_READ_MAX: usize = 100;
/// To choose among ranges, each is read as far as the first size, and if need be as far as the second.
const PROBE_SIZES: [usize; 2] = [5, 24];
const SEARCHES: Rate = Rate::new("searches for teams by one player", 300, 300);

/// Where a search goes on. It is sealed in the page token.
#[derive(Default, Serialize, Deserialize)]
struct Position {
    range: usize,
    /// The type and the key of the last entry that has been looked at.
    after: Option<(String, String)>,
}

impl Teams {
    pub(super) async fn search(
        &self,
        actor: Actor,
        request: SearchTeamsRequest,
    ) -> Result<SearchTeamsResponse> {
        if let Some(player) = actor.player() {
            self.core.rates.spend(SEARCHES, player)?;
        }
        let game = actor.game();
        let kind = self.kind_or_first_lasting(game, &request.kind).await?;
        let token = self.core.open_page_token(&request.page_token)?;
        let query = Query::new(request)?;
        let (plan, ranges) = query.ranges(Directory { game, kind: &kind });
        let mut position = match plan {
            _ if !token.is_empty() => serde_json::from_str(&token).or(Err(bad_page_token()))?,
            Plan::Each => Position::default(),
            Plan::Cheapest => {
                Position { range: self.cheapest(&query, &ranges).await?, after: None }
            }
        };

        let mut teams = Vec::new();
        let mut next_page_token = String::new();
        while let Some(range) = ranges.get(position.range) {
            position.after =
                self.fill_page(game, &query, range, position.after, &mut teams).await?;
            if position.after.is_none() {
                position.range = if plan == Plan::Each { position.range + 1 } else { ranges.len() };
            }
            if position.range < ranges.len()
                && (position.after.is_some() || teams.len() == PAGE_TEAMS)
            {
                next_page_token = self.core.seal_page_token(to_json(&position));
                break;
            }
        }
        // The directory is sorted by only the first digits of a number.
        if query.is_browsing() {
            teams.sort_by_key(|team| Reverse(query.number_of(team)));
        }
        Ok(SearchTeamsResponse { teams, next_page_token })
    }

    /// Returns the first range that is short, or in which most entries fit. If none is, returns the first.
    async fn cheapest(&self, query: &Query, ranges: &[Range]) -> Result<usize> {
        for size in PROBE_SIZES {
            for (index, range) in ranges.iter().enumerate() {
                let scan = range.scan.clone().limit(size);
                let entries = self.core.store.scan(&range.topic, &scan).await?;
                let fitting = entries.iter().filter(|entry| query.may_fit(range, entry)).count();
                if entries.len() < size || fitting > size / 2 {
                    return Ok(index);
                }
            }
        }
        Ok(0)
    }

    /// Adds teams from one range to a page. Returns where to go on, or `None` at the range's end.
    async fn fill_page(
        &self,
        game: &str,
        query: &Query,
        range: &Range,
        mut after: Option<(String, String)>,
        teams: &mut Vec<Team>,
    ) -> Result<Option<(String, String)>> {
        let address = |entry: &Cell| (entry.r#type.clone(), entry.key.clone());
        let mut cards_read = 0;
        for size in SCAN_SIZES {
            let mut scan = range.scan.clone().limit(size);
            if let Some((r#type, key)) = &after {
                scan = scan.after(r#type, key);
            }
            let entries = self.core.store.scan(&range.topic, &scan).await?;
            let is_end = entries.len() < size;
            let candidates =
                Vec::from_iter(entries.iter().filter(|entry| query.may_fit(range, entry)));
            let mut left = &candidates[..];
            while !left.is_empty() {
                let (next, rest) = left.split_at(left.len().min(PAGE_TEAMS - teams.len()));
                let cards =
                    concurrently(next.iter().map(|entry| self.card(game, &entry.key))).await?;
                teams.extend(cards.into_iter().flatten().filter(|card| query.fits(card)));
                cards_read += next.len();
                left = rest;
                if teams.len() == PAGE_TEAMS || cards_read >= CARDS_READ_MAX {
                    let has_more = !is_end || !left.is_empty();
                    return Ok(next.last().filter(|_| has_more).map(|last| address(last)));
                }
            }
            if is_end {
                return Ok(None);
            }
            after = entries.last().map(address);
        }
        Ok(after)
    }

    /// Returns the card of a team that is listed in a game, unless that game's filter hides its texts.
    async fn card(&self, game: &str, id: &str) -> Result<Option<Team>> {
        let topic = Topic::room(id);
        let Some(info) = self.core.cell(&topic, INFO, "").await? else { return Ok(None) };
        let shown = self.visibility.for_game(game, &topic, std::slice::from_ref(&info));
        let card = hidden_in::parse::<Team>(&info, self.core.now());
        Ok(card
            .filter(|card| card.listed && card.game == game && shown == [hidden_in::plain(&info)]))
    }

    pub(super) async fn preview(&self, actor: Actor, request: TeamRequest) -> Result<Team> {
        check_name("teamId", &request.team_id)?;
        self.card(actor.game(), &request.team_id).await?.ok_or_else(not_open)
    }

    pub(super) async fn list_friends_teams(
        &self,
        player: Player,
        request: ListFriendsTeamsRequest,
    ) -> Result<ListFriendsTeamsResponse> {
        self.core.rates.spend(SEARCHES, &player.id)?;
        let kind = self.kind_or_first_lasting(&player.game, &request.kind).await?;
        let friends = self.friends.page_of_friends(&player.id, &request.page_token).await?;
        let team_of = async |friend: String| {
            let cells = self.core.node.cells_of_type(&Topic::player(&friend), LISTED_TEAM).await?;
            let mut teams = cells.iter().filter_map(|cell| cell.parse::<Team>(self.core.now()));
            Ok(teams
                .find(|team| team.game == player.game && team.kind == kind)
                .map(|it| (it.id, friend)))
        };
        let Page { items, next_page_token } = friends.load_each(team_of).await?;
        let mut by_team = BTreeMap::<String, Vec<String>>::new();
        for (team, friend) in items {
            by_team.entry(team).or_default().push(friend);
        }
        let with_card = async |(id, friend_ids): (String, Vec<String>)| {
            let card = self.card(&player.game, &id).await?;
            Ok(card.map(|card| FriendsTeam { team: card.into(), friend_ids }))
        };
        let teams = concurrently(by_team.into_iter().map(with_card)).await?;
        let mut teams = Vec::from_iter(teams.into_iter().flatten());
        teams.sort_by_key(|team| Reverse(team.friend_ids.len()));
        Ok(ListFriendsTeamsResponse { teams, next_page_token })
    }
}
