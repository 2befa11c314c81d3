//! Players, bans and deleted accounts: tables with named columns.

use std::{collections::HashMap, io::Read, time::UNIX_EPOCH};

use anyhow::{Context, Result, bail, ensure};
use guildhall_model::{
    micros,
    proto::{DeletedPlayer, ExternalBan, ExternalPlayer},
};

use crate::{
    Sheet,
    columns::{self, Names},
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
    let (mut by_id, mut by_email) = (HashMap::new(), HashMap::new());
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
    let mut has_an_end = false;
    let sheet = columns::read(file, columns, |_, [id, until, reason]| {
        has_an_end |= !until.is_empty();
        Ok(Some(ExternalBan { external_id: id.into(), until: end(until)?, reason: reason.into() }))
    })?;
    // Otherwise a column of ends under another name would make every ban last for ever.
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

fn yes_or_no(column: &str, value: &str) -> Result<bool> {
    match value.to_lowercase().as_str() {
        "yes" | "y" | "true" | "t" | "1" => Ok(true),
        "no" | "n" | "false" | "f" | "0" | "" => Ok(false),
        _ => bail!("{column} is {value:?}, and must be yes or no"),
    }
}

/// In microseconds, with zero for never. 03/04/2031 could be in March or in April, so it is refused.
pub fn end(value: &str) -> Result<i64> {
    if ["", "never", "forever", "permanent"].contains(&value.to_lowercase().as_str()) {
        return Ok(0);
    }
    let whole = ["", ":00", " 00:00:00"].map(|rest| format!("{value}{rest}"));
    let time = whole.iter().find_map(|text| humantime::parse_rfc3339_weak(text).ok());
    let time = time.with_context(|| {
        format!("until is {value:?}, and must be like 2031-04-03 or 2031-04-03 17:30, in UTC")
    })?;
    Ok(micros(time.duration_since(UNIX_EPOCH)?))
}
