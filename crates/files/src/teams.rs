//! Reads a file of teams. It has a row for each member, and any of a team's rows may describe the team.

use std::{collections::HashMap, io::Read};

use anyhow::{Context, Result, bail, ensure};
use guildhall_model::proto::{CreateTeamRequest, ExternalMember, ExternalTeam};
use indexmap::IndexMap;

use crate::{
    Sheet,
    columns::{self, Names},
    decoration::is_one_of,
    ids::check_id,
    tables::yes_or_no,
};

const MEMBERS_MAX: usize = 500;
const COLUMNS: [Names; 11] = [
    &["team_id", "guild_id", "clan_id", "group_id"],
    &["external_id", "player_id", "user_id", "account_id", "member_id"],
    &["rank", "role"],
    &["team_name", "guild_name", "clan_name", "group_name"],
    &["tag", "team_tag", "guild_tag", "clan_tag"],
    &["description"],
    &["badge"],
    &["language", "lang"],
    &["capacity", "max_members"],
    &["open"],
    &["listed"],
];
/// The columns from this one on are about the team.
const FIRST_TEAM_COLUMN: usize = 3;

type Line = (u64, [String; COLUMNS.len()]);

/// Returns a team with one member for each row. The rows of a team come together, and each has all that
/// the file says of the team.
pub fn teams(file: impl Read) -> Result<Sheet<ExternalTeam>> {
    let mut first_rows = HashMap::new();
    let texts = columns::read(file, COLUMNS, |line, values| {
        let [team, player, rank, ..] = values;
        ensure!(!player.is_empty(), "it has no player; the column for that is {}", COLUMNS[1][0]);
        check_id(player)?;
        let place = (team.to_owned(), rank.to_lowercase());
        let (first, known) = first_rows.entry(player.to_owned()).or_insert((line, place.clone()));
        ensure!(*known == place, "line {first} has the same player in another team or rank");
        Ok((*first == line).then(|| values.map(String::from)))
    })?;
    // A team's name cannot be corrected by a second import, so none must be lost to a column's name.
    let has_names = texts.rows.iter().any(|(_, values)| !values[FIRST_TEAM_COLUMN].is_empty());
    ensure!(
        has_names || !texts.ignored_columns.iter().any(|column| is_one_of(column, &["name"])),
        "the column \"name\" could be the team's or the player's; call it \"team_name\", or remove it"
    );

    let Sheet { rows, rejected, ignored_columns } = texts;
    let mut by_team = IndexMap::<String, Vec<Line>>::new();
    for row in rows {
        by_team.entry(row.1[0].clone()).or_default().push(row);
    }
    let mut sheet = Sheet { rows: Vec::new(), rejected, ignored_columns };
    for (external_id, lines) in by_team {
        let team = describe(&lines);
        for (line, [_, player, rank, ..]) in lines {
            match &team {
                Ok(team) => {
                    let member = ExternalMember { external_id: player, rank: rank.to_lowercase() };
                    let row = ExternalTeam {
                        external_id: external_id.clone(),
                        team: team.clone().into(),
                        members: vec![member],
                        ..ExternalTeam::default()
                    };
                    sheet.rows.push((line, row));
                }
                Err(error) => sheet.rejected.push((line, format!("{error:#}"))),
            }
        }
    }
    sheet.rejected.sort();
    Ok(sheet)
}

/// Gathers what a team's rows say of it. If they disagree, no row is known to be right.
fn describe(lines: &[Line]) -> Result<CreateTeamRequest> {
    ensure!(
        lines.len() <= MEMBERS_MAX,
        "its team has {} members; the limit is {MEMBERS_MAX}",
        lines.len()
    );
    let mut agreed = [""; COLUMNS.len() - FIRST_TEAM_COLUMN];
    for (value, column) in agreed.iter_mut().zip(FIRST_TEAM_COLUMN..) {
        let mut given = lines.iter().filter(|(_, values)| !values[column].is_empty());
        let Some((first, values)) = given.next() else { continue };
        *value = &values[column];
        if let Some((other, _)) = given.find(|(_, values)| values[column] != *value) {
            bail!("lines {first} and {other} differ in their team's {}", COLUMNS[column][0]);
        }
    }
    let [name, tag, description, badge, language, capacity, open, listed] = agreed;
    // A table with an empty value in a column of numbers often writes the others as decimals.
    let number = if capacity.is_empty() { "0" } else { capacity.trim_end_matches(".0") };
    Ok(CreateTeamRequest {
        name: name.into(),
        tag: tag.into(),
        description: description.into(),
        badge: badge.into(),
        language: language.into(),
        capacity: number.parse().ok().with_context(|| {
            format!("its team's capacity is {capacity:?}, and must be a number")
        })?,
        open: yes_or_no("its team's open", open)?,
        listed: yes_or_no("its team's listed", listed)?,
        ..CreateTeamRequest::default()
    })
}
