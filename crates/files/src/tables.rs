//! Reads files of players, bans and deleted accounts. These are tables with named columns.

use std::{collections::HashMap, io::Read};

use anyhow::{Result, bail, ensure};
use guildhall_model::{
    Timestamp,
    proto::{DeletedPlayer, ExternalBan, ExternalPlayer},
};

use crate::{
    Sheet,
    columns::{self, Names},
    dates::DayMonthOrder,
};

const EXTERNAL_ID: Names = &["external_id", "id", "player_id", "user_id", "account_id"];

pub fn players(file: impl Read) -> Result<Sheet<ExternalPlayer>> {
    let columns: [Names; 5] = [
        EXTERNAL_ID,
        &["name", "display_name", "player_name", "nickname"],
        &["age_band"],
        &["email", "email_address"],
        &["email_verified", "verified"],
    ];
    let mut by_id = HashMap::new();
    let mut by_email = HashMap::new();
    columns::read(file, columns, |line, [id, name, age_band, email, verified]| {
        let player = ExternalPlayer {
            external_id: id.into(),
            display_name: name.into(),
            age_band: age_band.to_lowercase(),
            email: email.into(),
            email_verified: yes_or_no("email_verified", verified)?,
        };
        let (first, known) = by_id.entry(id.to_owned()).or_insert_with(|| (line, player.clone()));
        ensure!(*known == player, "line {first} has the same id and other values");
        if *first == line && player.email_verified && !email.is_empty() {
            let first = *by_email.entry(email.to_lowercase()).or_insert(line);
            ensure!(first == line, "line {first} has the same verified email");
        }
        Ok((*first == line).then_some(player))
    })
}

pub fn bans(file: impl Read) -> Result<Sheet<ExternalBan>> {
    let columns: [Names; 3] = [
        EXTERNAL_ID,
        &["until", "banned_until", "expires", "expires_at"],
        &["reason", "ban_reason"],
    ];
    let texts = columns::read(file, columns, |_, values| Ok(Some(values.map(String::from))))?;
    let ends = || texts.rows.iter().map(|(_, [_, until, _])| until.as_str());
    let has_an_end = ends().any(|until| !until.is_empty());
    let order = DayMonthOrder::of_column(ends());

    let Sheet { rows, rejected, ignored_columns } = texts;
    let mut sheet = Sheet { rows: Vec::new(), rejected, ignored_columns };
    for (line, [external_id, until, reason]) in rows {
        match order.parse_end(&until) {
            Ok(until) => sheet.rows.push((line, ExternalBan { external_id, until, reason })),
            Err(error) => sheet.rejected.push((line, error.to_string())),
        }
    }
    sheet.rejected.sort();
    // The bans' ends may be in a column with an unknown name. Ignoring that column would make every
    // ban last for ever.
    ensure!(
        has_an_end || sheet.ignored_columns.is_empty(),
        "no ban has an end, but the columns {:?} are not known; name the ends \"until\", or remove those columns",
        sheet.ignored_columns
    );
    Ok(sheet)
}

pub fn deletions(file: impl Read) -> Result<Sheet<DeletedPlayer>> {
    columns::read(file, [&["player_id"], &["erased"]], |_, [id, erased]| {
        let is_id = id.len() == 20
            && id.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_lowercase());
        ensure!(is_id, "{id:?} is not a player's id");
        Ok(Some(DeletedPlayer { player_id: id.into(), erased: yes_or_no("erased", erased)? }))
    })
}

pub fn yes_or_no(column: &str, value: &str) -> Result<bool> {
    match value.to_lowercase().as_str() {
        "yes" | "y" | "true" | "t" | "1" => Ok(true),
        "no" | "n" | "false" | "f" | "0" | "" => Ok(false),
        _ => bail!("{column} is {value:?}, and must be yes or no"),
    }
}

/// Parses the end of a single ban. Returns microseconds since 1970, or zero for a ban that never
/// ends.
pub fn end_of_ban(value: &str) -> Result<Timestamp> {
    DayMonthOrder::default().parse_end(value)
}
