//! A call that has passed a gate holds a pass until it ends. All games share the passes, so a call
//! gives its pass back before it waits for a server outside the cluster.

use std::cell::Cell;

use tokio::sync::OwnedSemaphorePermit;

pub type Pass = OwnedSemaphorePermit;

tokio::task_local! {
    static PASS: Cell<Option<Pass>>;
}

/// Runs a call's work, which holds the pass.
pub fn holding<F: Future>(pass: Option<Pass>, work: F) -> impl Future<Output = F::Output> {
    PASS.scope(Cell::new(pass), work)
}

/// Gives back the pass of the call that is running, if it has one.
pub(crate) fn give_back() {
    drop(PASS.try_with(Cell::take));
}
