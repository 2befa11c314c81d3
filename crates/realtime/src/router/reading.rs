//! Answering reads from the router's copies.

use guildhall_model::{Topic, TopicKind, peer::Selection};

use super::{Answer, Outcome, Router, copy};

impl Router {
    /// Returns the cells for a sync.
    ///
    /// Every snapshot comes from a router, even when that must read the store. Whatever a client is
    /// shown thus reaches the primary's copy too, and a later sync cannot take it away again.
    pub(super) async fn snapshot(&self, topic: &Topic) -> Outcome {
        self.check_serves(topic)?;
        // A home has one reader, and the embedded store is as near as a copy would be.
        if is_home(topic) && self.view.read().is_alone() {
            return Ok(Answer::NoCopy);
        }
        let cells = match self.catch_up(topic).await {
            Some(caught_up) => self.copies.get_or_load(topic, caught_up).await?,
            None => Box::pin(self.copies.read_through(topic)).await?,
        };
        self.log_change(topic);
        self.check_serves(topic)?;
        Ok(cells.map_or(Answer::NoCopy, Answer::Cells))
    }

    /// Returns some cells for a feature, if this router can vouch for its copy.
    pub(super) async fn read(&self, topic: &Topic, selection: &Selection) -> Outcome {
        self.check_serves(topic)?;
        // A home may be large, so it is loaded only when its player connects.
        if is_home(topic) && !self.copies.is_loaded(topic) {
            return Ok(Answer::NoCopy);
        }
        let Some(caught_up) = self.catch_up(topic).await else { return Ok(Answer::NoCopy) };
        let cells = self.copies.get_or_load(topic, caught_up).await?;
        self.check_serves(topic)?;
        Ok(cells
            .map_or(Answer::NoCopy, |cells| Answer::Cells(copy::select(&cells, selection).into())))
    }
}

fn is_home(topic: &Topic) -> bool {
    matches!(topic.kind(), Some(TopicKind::Home { .. }))
}
