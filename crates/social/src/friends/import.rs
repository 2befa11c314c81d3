//! Importing friendships and blocks.

use guildhall_core::{Outcome, prelude::*};
use guildhall_identity::{
    accounts::Imported,
    imports::{Import, Row},
};

use super::{
    Friends,
    relationship::{Pair, Relationship},
};

/// What a row does to a relationship, given the side of the row's first player.
type Effect = fn(Relationship, usize) -> Relationship;

impl Friends {
    pub(super) async fn import_friends(
        &self,
        admin: Admin,
        request: ImportFriendsRequest,
    ) -> Result<ImportResponse> {
        let ImportFriendsRequest { game, friendships, dry_run } = request;
        let import = Import { game, dry_run, protects: false, field: "friendships" };
        self.import(admin, import, friendships, |old, _| old.imported()).await
    }

    pub(super) async fn import_blocks(
        &self,
        admin: Admin,
        request: ImportBlocksRequest,
    ) -> Result<ImportResponse> {
        let ImportBlocksRequest { game, blocks, dry_run } = request;
        let import = Import { game, dry_run, protects: true, field: "blocks" };
        self.import(admin, import, blocks, Relationship::with_imported_block).await
    }

    async fn import(
        &self,
        admin: Admin,
        import: Import,
        rows: Vec<ExternalPair>,
        effect: Effect,
    ) -> Result<ImportResponse> {
        import.check(&self.games, rows.len()).await?;
        let valid_rows = rows.iter().filter(|row| check(row).is_ok());
        let external_ids = BTreeSet::from_iter(valid_rows.flat_map(|row| [&row.from, &row.to]));
        let players =
            concurrently(external_ids.iter().map(|id| self.accounts.import_id(&import, id)))
                .await?;
        let players = BTreeMap::from_iter(external_ids.into_iter().zip(players));

        // For each side that a row's first player can be on, this has the first row about each pair.
        let mut rows_by_side = [BTreeMap::new(), BTreeMap::new()];
        let mut outcomes = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            outcomes.push(match check(row).map(|()| (&players[&row.from], &players[&row.to])) {
                Err(error) => Row::Rejected(error),
                Ok((Imported::Gone, _) | (_, Imported::Gone)) => Row::Unchanged,
                Ok((Imported::Player(from), Imported::Player(to))) => {
                    let pair = Pair::new(from, to);
                    rows_by_side[pair.side_of(from)].entry(pair.id()).or_insert(index);
                    Row::Unchanged
                }
                Ok(_) => Row::Imported,
            });
        }
        for (side, indexes) in rows_by_side.into_iter().enumerate() {
            let decide = |id: &str, relationship: &mut Relationship, _: &mut Change| {
                let after = effect(relationship.clone(), side);
                if !import.dry_run {
                    *relationship = after;
                } else if after != *relationship {
                    outcomes[indexes[id]] = Row::Imported;
                }
                Ok(())
            };
            for (id, mut outcome) in
                self.relationships.change_all(indexes.keys().cloned().collect(), decide).await?
            {
                // A pair may have lacked a place only because another, refused too, was holding it.
                if let Outcome::Refused(_) = outcome {
                    let again = |relationship: &mut Relationship, _: &mut Change| {
                        *relationship = effect(relationship.clone(), side);
                        Ok(())
                    };
                    outcome = self.relationships.try_change(&id, again).await?;
                }
                match outcome {
                    Outcome::Changed(_) => outcomes[indexes[&id]] = Row::Imported,
                    Outcome::Refused(error) => outcomes[indexes[&id]] = Row::Rejected(error),
                    Outcome::Unchanged(_) => {}
                }
            }
        }
        import.finish(&self.audit, &admin, outcomes).await
    }
}

fn check(ExternalPair { from, to }: &ExternalPair) -> Result<()> {
    check_name("from", from)?;
    check_name("to", to)?;
    if from == to { Err(Error::invalid_argument("it names one player twice")) } else { Ok(()) }
}
