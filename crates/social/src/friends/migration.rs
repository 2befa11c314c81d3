//! The will that release 0.1.0 stored for relationships. It names only the pairs.

use guildhall_core::{Repair, prelude::*};

use super::{BlockChanged, Friends, relationship::Pair};

#[derive(Serialize, Deserialize)]
pub struct OldWill(Vec<[String; 2]>);

impl TaskKind for OldWill {
    const KIND: &'static str = "friendships";
}

impl Friends {
    pub(super) async fn run_old_will(&self, OldWill(pairs): OldWill, now: Timestamp) -> Result<()> {
        let repair = |[one, other]: &[String; 2]| {
            let places = |list: &Relation| {
                [self.limits.place(one, *list, other), self.limits.place(other, *list, one)]
            };
            let holds = Relation::ALL.iter().flat_map(places).collect();
            Repair { id: Pair::new(one, other).id(), holds, ..Repair::default() }
        };
        self.relationships.repair(pairs.iter().map(repair).collect()).await?;
        for [by, other] in pairs {
            if self.relationships.get(&Pair::new(&by, &other).id()).await?.may_have_had_a_block() {
                self.tell_of_block(BlockChanged { by, other, ends_contact: false }, now).await?;
            }
        }
        Ok(())
    }
}
