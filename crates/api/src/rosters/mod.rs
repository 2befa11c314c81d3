//! Who is in a room or a team. Direct rooms, groups, a game's rooms and teams are all one record,
//! projected into the room's topic and its members' homes.

mod admission;
mod change;
mod members;
mod moving;
mod projection;
mod rules;
#[cfg(test)]
mod tests;

pub use self::{
    change::{Attempt, change, change_membership, read, refresh, settle},
    members::{check_title, invite, kick, leave, set_role},
    moving::{erase, make_way, parties_in, transfer},
    projection::members_topic,
    rules::{Kind, Member, Role, Roster, not_a_member},
};
