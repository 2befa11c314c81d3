//! The parts of the benchmark. Each part records its own samples.

pub mod cluster;
pub mod growth;
pub mod launch;
pub mod peers;
mod router;
pub mod soak;
