//! A connected client, whose every change is checked as it arrives.

use std::{collections::BTreeMap, future::poll_fn, sync::Arc};

use guildhall_client::{Cell, Change, Live, Reason};
use guildhall_model::Topic;
use parking_lot::Mutex;

use crate::{accounts::SPARE, promises, store::version, world::World};

pub struct Observer {
    pub player: String,
    pub live: Mutex<Live>,
}

impl Observer {
    pub async fn watch(self: Arc<Self>, world: Arc<World>) {
        let mut newest = BTreeMap::<Topic, BTreeMap<(String, String), Cell>>::new();
        loop {
            match poll_fn(|cx| self.live.lock().poll_next(cx)).await {
                // Its debug form includes the real date, from an HTTP header.
                Ok(Change::Disconnected(error)) => {
                    world.note(format_args!("{} is disconnected: {error}", self.player));
                    if world.ledger.lock().is_only_a_router_down() {
                        world.fail(format!("the loss of a router disconnected {}", self.player));
                    }
                }
                Ok(change) => world.note(format_args!("{} sees {change:?}", self.player)),
                Err(error)
                    if self.player == SPARE && Reason::of(&error) == Some(Reason::SignedOut) =>
                {
                    return;
                }
                Err(error) => {
                    return world.fail(format!("{} was signed out: {error}", self.player));
                }
            }
            let live = self.live.lock();
            for name in live.topics() {
                let (topic, held) =
                    (Topic::trusted(name), live.versions(name).expect("it is listed"));
                let newest = newest.entry(topic.clone()).or_default();
                let mut count = 0;
                for cell in held.iter() {
                    count += 1;
                    let address = (cell.r#type.clone(), cell.key.clone());
                    match newest.get(&address) {
                        Some(seen) if seen == cell => continue,
                        Some(seen) if seen.beats(cell) => {
                            world.fail(format!("promise 3: {topic} went from {seen:?} to {cell:?}"))
                        }
                        _ => self.check_new(&world, &topic, cell),
                    }
                    newest.insert(address, cell.clone());
                }
                if count < newest.len() {
                    world
                        .fail(format!("promise 3: a cell of {topic} vanished for {}", self.player));
                }
            }
        }
    }

    fn check_new(&self, world: &World, topic: &Topic, cell: &Cell) {
        let stored =
            world.database.lock().history.get(&version(topic, cell)).map(|(time, _)| *time);
        match stored {
            Some(time) => promises::check_access(world, &self.player, topic, time),
            None => {
                world.fail(format!("promise 1: {cell:?} of {topic} was shown before it was stored"))
            }
        }
    }
}
