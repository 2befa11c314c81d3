//! The rules between two players, and what each of them sees. No I/O.

use guildhall_core::prelude::*;

/// Two players, in order of id. The first is on side 0, and the second on side 1.
pub struct Pair([String; 2]);

impl Pair {
    pub fn new(one: &str, other: &str) -> Self {
        Self([one.min(other).into(), one.max(other).into()])
    }

    pub fn from_id(id: &str) -> Self {
        let (one, other) = id.split_once('/').unwrap_or_default();
        Self::new(one, other)
    }

    /// Returns the id of their relationship.
    pub fn id(&self) -> String {
        self.0.join("/")
    }

    pub fn side_of(&self, player: &str) -> usize {
        usize::from(self.0[1] == player)
    }

    pub fn player(&self, side: usize) -> &str {
        &self.0[side]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Side {
    /// They are friends when both want to be.
    wants: bool,
    blocks: bool,
    /// The version at which this player's view last changed. It stamps their cells, so a change
    /// that is hidden from them leaves no trace there.
    pub changed_at: Timestamp,
    /// The stamp of this player's newest stamped call.
    pub acted_at: Timestamp,
    /// This player has been asked before, so their inbox may hold a request.
    pub was_asked: bool,
    /// This player has lifted a block, which an import must not bring back.
    has_unblocked: bool,
}

/// What one player has noted about the other. Each field has the stamp of its last change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub nickname: String,
    pub nickname_stamp: Timestamp,
    pub is_favourite: bool,
    pub favourite_stamp: Timestamp,
}

impl Note {
    pub fn shown(&self) -> Option<FriendNote> {
        let shown = FriendNote { nickname: self.nickname.clone(), favourite: self.is_favourite };
        Some(shown).filter(|shown| *shown != FriendNote::default())
    }

    fn fill_in_from(&mut self, other: &Self) {
        if self.nickname.is_empty() {
            self.nickname.clone_from(&other.nickname);
        }
        self.is_favourite |= other.is_favourite;
    }
}

fn are_blank(notes: &[Note; 2]) -> bool {
    notes.iter().all(|note| *note == Note::default())
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Relationship {
    pub sides: [Side; 2],
    #[serde(default, skip_serializing_if = "are_blank")]
    pub notes: [Note; 2],
    /// One of them has ended something, which an import must not undo.
    ended: bool,
    /// One of the accounts has been merged or erased.
    pub gone: bool,
}

impl Record for Relationship {
    const KIND: &'static str = "relationship";

    fn lifetime(&self) -> Option<Duration> {
        // It outlives the markers that it projects.
        (!self.has_history()).then_some(2 * MARKER_HORIZON)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Request,
    Accept,
    Decline,
    Cancel,
    Remove,
    Block,
    Unblock,
}

impl Relationship {
    /// Whether it says anything but the stamps of calls that changed nothing.
    pub fn has_history(&self) -> bool {
        let sides = self.sides.map(|side| Side { acted_at: 0, ..side });
        !self.gone && Self { sides, ..self.clone() } != Self::default()
    }

    /// Returns the relationship after a call by the player on side `me`. A call that is a repeat, or
    /// that a later one has overtaken, changes nothing.
    pub fn after_if_newer(mut self, action: Action, me: usize, stamp: Timestamp) -> Result<Self> {
        if self.gone {
            bail!(not_found, NoSuchPlayer, "there is no such player");
        }
        let acted_at = &mut self.sides[me].acted_at;
        if stamp != 0 && stamp <= *acted_at {
            return Ok(self);
        }
        *acted_at = stamp.max(*acted_at);
        self.after(action, me)
    }

    /// Applies the rule of one action.
    fn after(mut self, action: Action, me: usize) -> Result<Self> {
        let mine = self.sides[me];
        let theirs = self.sides[1 - me];
        match action {
            Action::Request if mine.blocks => {
                bail!(
                    failed_precondition,
                    YouBlocked,
                    "you have blocked this player; unblock them first"
                )
            }
            Action::Accept if mine.blocks || !theirs.wants => {
                bail!(
                    failed_precondition,
                    NoSuchRequest,
                    "there is no friend request from this player"
                )
            }
            Action::Request | Action::Accept => self.sides[me].wants = true,
            Action::Decline if self.view(me) != Some(Relation::Received) => {}
            Action::Cancel if self.view(me) != Some(Relation::Sent) => {}
            Action::Remove if !mine.wants && !theirs.wants => {}
            Action::Unblock if !mine.blocks => {}
            Action::Remove | Action::Decline | Action::Cancel => self.end(me, mine.blocks),
            Action::Block => self.end(me, true),
            Action::Unblock => {
                self.end(me, false);
                self.sides[me].has_unblocked = true;
            }
        }
        Ok(self)
    }

    fn end(&mut self, me: usize, blocks: bool) {
        self.sides.iter_mut().for_each(|side| side.wants = false);
        self.sides[me].blocks = blocks;
        self.notes = Default::default();
        self.ended = true;
    }

    pub fn without_request_from(mut self, side: usize) -> Self {
        if self.view(side) == Some(Relation::Sent) {
            self.sides[side].wants = false;
        }
        self
    }

    pub fn imported(mut self) -> Self {
        if !self.ended {
            self.sides.iter_mut().for_each(|side| side.wants = true);
        }
        self
    }

    pub fn with_imported_block(mut self, me: usize) -> Self {
        let Side { blocks, has_unblocked, .. } = self.sides[me];
        if !(blocks || has_unblocked || self.gone) {
            self.end(me, true);
        }
        self
    }

    pub fn erased(mut self) -> Self {
        self.end(0, false);
        self.end(1, false);
        Self { gone: true, ..self }
    }

    /// Takes in the relationship of another account of the player on side `me`, which is on side
    /// `other_me` there. A block in either beats a friendship in the other.
    pub fn absorb(self, me: usize, other: &Self, other_me: usize) -> Self {
        if self.gone || other.gone {
            return self;
        }
        let is_blocked = self.sides.iter().chain(&other.sides).any(|side| side.blocks);
        let mut merged = Self { ended: self.ended || other.ended, ..self.clone() };
        for (side, other_side) in [(me, other_me), (1 - me, 1 - other_me)] {
            let views = [self.view(side), other.view(other_side)];
            let blocks = views.contains(&Some(Relation::Blocked));
            let wants = views.contains(&Some(Relation::Sent))
                || views.contains(&Some(Relation::Friend)) && !is_blocked;
            let has_unblocked =
                self.sides[side].has_unblocked || other.sides[other_side].has_unblocked;
            merged.sides[side] =
                Side { blocks, wants: wants && !blocks, has_unblocked, ..self.sides[side] };
            if is_blocked {
                merged.notes[side] = Note::default();
            } else {
                merged.notes[side].fill_in_from(&other.notes[other_side]);
            }
        }
        merged
    }

    /// Returns what the other player is to the one on this side.
    ///
    /// A block wins, so the blocker never sees a request. To its sender, that request looks like
    /// any other that gets no answer.
    pub fn view(&self, side: usize) -> Option<Relation> {
        match (self.sides[side], self.sides[1 - side].wants) {
            (Side { blocks: true, .. }, _) => Some(Relation::Blocked),
            (Side { wants: true, .. }, true) => Some(Relation::Friend),
            (Side { wants: true, .. }, false) => Some(Relation::Sent),
            (_, true) => Some(Relation::Received),
            (_, false) => None,
        }
    }

    pub fn blocks(&self, side: usize) -> bool {
        self.sides[side].blocks
    }

    pub fn may_have_had_a_block(&self) -> bool {
        (self.ended || self.blocks(0) || self.blocks(1)) && !self.gone
    }
}

#[cfg(test)]
mod tests {
    use super::{Action::*, *};

    /// Every state that six calls can reach, with each call from it.
    fn each_step(mut check: impl FnMut(Relationship, Action, usize, Relationship)) {
        let mut states = vec![Relationship::default(), Relationship::default().imported()];
        for _ in 0..6 {
            for old in states.clone() {
                for (action, me) in [Request, Accept, Decline, Cancel, Remove, Block, Unblock]
                    .into_iter()
                    .flat_map(|a| [(a, 0), (a, 1)])
                {
                    let Ok(new) = old.clone().after(action, me) else { continue };
                    check(old.clone(), action, me, new.clone());
                    if !states.contains(&new) {
                        states.push(new);
                    }
                }
            }
        }
    }

    #[test]
    fn friendship_is_mutual_and_every_call_can_be_repeated() {
        each_step(|_, action, me, new| {
            let is_friend = |side| new.view(side) == Some(Relation::Friend);
            assert_eq!(is_friend(0), is_friend(1), "{new:?}");
            assert_eq!(new.clone().after(action, me).unwrap(), new);
        });
    }

    #[test]
    fn a_merge_keeps_every_block_and_otherwise_every_friendship() {
        let mut states = Vec::new();
        each_step(|_, _, _, new| states.extend(Some(new).filter(|new| !states.contains(new))));
        for (own, other) in
            states.iter().flat_map(|own| states.iter().map(move |other| (own, other)))
        {
            let merged = own.clone().absorb(0, other, 1);
            let either =
                |side, relation| [own.view(side), other.view(1 - side)].contains(&Some(relation));
            for side in 0..2 {
                assert_eq!(
                    merged.view(side) == Some(Relation::Blocked),
                    either(side, Relation::Blocked)
                );
            }
            if either(0, Relation::Blocked) || either(1, Relation::Blocked) {
                assert!((0..2).all(|side| merged.view(side) != Some(Relation::Friend)));
            } else if either(0, Relation::Friend) {
                assert_eq!(merged.view(0), Some(Relation::Friend));
            }
            assert_eq!(merged.clone().absorb(0, other, 1), merged);
        }
    }

    #[test]
    fn a_late_retry_does_not_undo_what_followed_it() {
        let asked = Relationship::default().after_if_newer(Request, 0, 5).unwrap();
        let declined = asked.after_if_newer(Remove, 1, 3).unwrap();
        assert_eq!(declined.clone().after_if_newer(Request, 0, 5).unwrap().view(1), None);
        let asked_again = declined.after_if_newer(Request, 0, 6).unwrap();
        assert_eq!(
            asked_again.clone().after_if_newer(Remove, 1, 3).unwrap().view(1),
            Some(Relation::Received)
        );
        assert_eq!(asked_again.after_if_newer(Remove, 1, 0).unwrap().view(1), None);
    }

    #[test]
    fn only_the_blocker_ends_a_block() {
        each_step(|old, action, me, new| {
            for side in (0..2).filter(|side| old.view(*side) == Some(Relation::Blocked)) {
                let unblocks = side == me && matches!(action, Unblock);
                assert_eq!(new.view(side), (!unblocks).then_some(Relation::Blocked));
                assert_eq!(new.clone().imported(), new);
            }
        });
    }

    #[test]
    fn blocking_a_stranger_leaves_no_trace_for_them() {
        let pair = Pair::new("a", "b");
        let none = Relationship::default();
        let stamped = |old: &Relationship, action, side, version| {
            let mut new = old.clone().after(action, side).unwrap();
            new.stamp(old, version);
            new
        };
        let blocked = stamped(&none, Block, 1, 5);
        assert_eq!(blocked.home_cells(&pair, 0), []);
        let asked = |old| stamped(old, Request, 0, 6);
        assert_eq!(asked(&blocked).home_cells(&pair, 0), asked(&none).home_cells(&pair, 0));
        assert_eq!(asked(&blocked).home_cells(&pair, 1), blocked.home_cells(&pair, 1));
    }
}
