//! How a feature calls the features above it without knowing them.

use std::sync::{Arc, Weak};

use parking_lot::RwLock;

/// The features that have asked to be told of something, in the order in which they asked.
///
/// A listener refers to the feature that it listens to, so the references here are weak.
pub struct Listeners<T: ?Sized>(RwLock<Vec<Weak<T>>>);

impl<T: ?Sized> Default for Listeners<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T: ?Sized> Listeners<T> {
    pub fn add(&self, listener: Arc<T>) {
        self.0.write().push(Arc::downgrade(&listener));
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.0.read().iter().filter_map(Weak::upgrade).collect()
    }
}
