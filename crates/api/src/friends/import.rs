//! Importing friendships and blocks.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use guildhall_model::{
    Error, Result,
    names::check_name,
    proto::{ExternalPair, ImportBlocksRequest, ImportFriendsRequest, ImportResponse},
};

use super::{
    change::{self, By, Outcome},
    relationship::{Pair, Relationship},
};
use crate::{
    Api,
    accounts::calls::import::{self, Imported},
    auth::Admin,
    concurrently,
    imports::Import,
};

/// What a row does to a relationship, given the side of its first player.
type Effect = fn(Relationship, usize) -> Relationship;

pub async fn friends(
    api: Arc<Api>,
    admin: Admin,
    request: ImportFriendsRequest,
) -> Result<ImportResponse> {
    let ImportFriendsRequest { game, friendships, dry_run } = request;
    let import = Import::begin(&api, game, dry_run, "friendships", friendships.len()).await?;
    let rows = apply(&api, &import, &friendships, |old, _| old.imported()).await?;
    import.finish(&api, &admin, rows).await
}

pub async fn blocks(
    api: Arc<Api>,
    admin: Admin,
    request: ImportBlocksRequest,
) -> Result<ImportResponse> {
    let ImportBlocksRequest { game, blocks, dry_run } = request;
    let import = Import::begin(&api, game, dry_run, "blocks", blocks.len()).await?.protecting();
    let rows = apply(&api, &import, &blocks, Relationship::with_imported_block).await?;
    import.finish(&api, &admin, rows).await
}

async fn apply(
    api: &Api,
    import: &Import,
    rows: &[ExternalPair],
    effect: Effect,
) -> Result<Vec<Result<bool>>> {
    let ids = BTreeSet::from_iter(
        rows.iter().filter(|row| check(row).is_ok()).flat_map(|row| [&row.from, &row.to]),
    );
    let found =
        concurrently(ids.iter().map(|id| import::player(api, import, id, |_, _| Ok(None)))).await?;
    let players =
        BTreeMap::from_iter(ids.into_iter().zip(found.into_iter().map(|(player, _)| player)));

    let (mut outcomes, mut sides) = (Vec::new(), [BTreeMap::new(), BTreeMap::new()]);
    for (index, row) in rows.iter().enumerate() {
        outcomes.push(check(row).map(|()| match (&players[&row.from], &players[&row.to]) {
            (Imported::Gone, _) | (_, Imported::Gone) => false,
            (Imported::Player(from), Imported::Player(to)) => {
                let pair = Pair::new(from, to);
                sides[pair.side_of(from)].entry(pair).or_insert(index);
                false
            }
            _ => true,
        }));
    }
    for (side, pairs) in sides.iter().enumerate() {
        for (pair, outcome) in
            change_all(api, import, pairs.keys().collect(), |old| effect(old, side)).await?
        {
            outcomes[pairs[pair]] = match outcome {
                Outcome::Changed => Ok(true),
                Outcome::Unchanged => Ok(false),
                Outcome::Refused(error) => Err(error),
            };
        }
    }
    Ok(outcomes)
}

async fn change_all<'a>(
    api: &Api,
    import: &Import,
    pairs: Vec<&'a Pair>,
    effect: impl Fn(Relationship) -> Relationship + Sync,
) -> Result<BTreeMap<&'a Pair, Outcome>> {
    if import.dry_run {
        let stored = concurrently(pairs.iter().map(|pair| change::read(api, pair))).await?;
        let olds =
            stored.into_iter().map(|stored| stored.map(|stored| stored.value).unwrap_or_default());
        let foreseen =
            olds.map(|old| if effect(old) == old { Outcome::Unchanged } else { Outcome::Changed });
        return Ok(pairs.into_iter().zip(foreseen).collect());
    }
    let decide = |_: &Pair, old| Ok(effect(old));
    let mut outcomes = change::change(api, pairs.clone(), By::Import, &decide).await?;
    // A pair may have lacked a seat only because another, refused too, was holding it.
    for pair in pairs {
        if let Some(Outcome::Refused(_)) = outcomes.get(pair) {
            outcomes.extend(change::change(api, vec![pair], By::Import, &decide).await?);
        }
    }
    Ok(outcomes)
}

fn check(ExternalPair { from, to }: &ExternalPair) -> Result<()> {
    check_name("from", from).and(check_name("to", to))?;
    if from == to { Err(Error::invalid_argument("it names one player twice")) } else { Ok(()) }
}
