//! The statements that write cells. [`super::payload`] says why there are two columns.

use guildhall_model::{Cell, Timestamp, Topic, micros, names::MESSAGE, views};
use scylla::{
    serialize::row::SerializeRow,
    statement::batch::{Batch, BatchType},
};

use super::{Cql, payload};
use crate::Result;

const DAY_MICROS: i64 = 24 * 3600 * 1_000_000;
/// The write time of a bucket's row is its purge time minus this lag. No purge time lies this far
/// ahead, so the write time is always in the past.
const BUCKET_WRITE_TIME_LAG: i64 = 20 * 365 * DAY_MICROS;
/// A bucket's row outlasts its first cells by this many days, which is as long as a bucket spans.
const SPARE_HORIZONS: i64 = 13;

type Values<'a> = Box<dyn SerializeRow + Send + Sync + 'a>;

impl Cql {
    /// Writes cells of one bucket. They are in one partition, so the write is atomic.
    pub(super) async fn write(&self, topic: &Topic, bucket: &str, cells: Vec<&Cell>) -> Result<()> {
        let now = self.env.now();
        let purge_time = |cell: &Cell| self.horizon.purge_time(cell, now);
        if topic.is_log() {
            let purge_times = cells.iter().map(|cell| purge_time(cell));
            let last_purge_time = purge_times.reduce(|one, other| Some(one?.max(other?)));
            self.list_bucket(topic, bucket, last_purge_time.flatten()).await?;
        }

        let mut batch = Batch::new(BatchType::Unlogged);
        batch.set_is_idempotent(true);
        let mut values = Vec::<Values<'_>>::new();
        let statements = &self.statements;
        let name = topic.as_str();
        for cell in cells {
            let (r#type, key) = cell.address();
            let timestamp = cell.timestamp;
            let ttl = self.ttl(purge_time(cell));
            if cell.deleted || cell.expiry().is_none() {
                let bytes = payload::encode(cell);
                batch.append_statement(statements.write_payload.clone());
                values.push(Box::new((timestamp, ttl, bytes, name, bucket, r#type, key)));
            } else {
                // Setting a map also deletes the entries that have an earlier write time.
                let versions = payload::encode_expiring(cell);
                batch.append_statement(statements.write_expiring.clone());
                values.push(Box::new((timestamp, ttl, versions, name, bucket, r#type, key)));
            }

            // These statements hide any older value in the other column. Without them, that value
            // would come back once this cell is purged.
            if cell.deleted {
                batch.append_statement(statements.delete_expiring.clone());
                values.push(Box::new((timestamp, name, bucket, r#type, key)));
            } else if cell.expiry().is_some() && may_replace_a_payload(topic, cell) {
                let marker = vec![payload::MARKER];
                batch.append_statement(statements.write_payload.clone());
                values.push(Box::new((timestamp - 1, ttl, marker, name, bucket, r#type, key)));
            }
        }
        self.with_permit(self.session.batch(&batch, values)).await.map(drop)
    }

    /// Adds a log's bucket to the `buckets` table. The row stays until after `purge_time`, or for
    /// ever if that is `None`.
    ///
    /// The row must last as long as the longest-lived cell in the bucket. Its write time therefore
    /// rises with the purge time, and a write that would shorten its life loses. It is given some
    /// time to spare, so that the next cells need not write it again.
    async fn list_bucket(
        &self,
        topic: &Topic,
        bucket: &str,
        purge_time: Option<Timestamp>,
    ) -> Result<()> {
        let key = (topic.clone(), bucket.to_owned());
        let covered_until = self.listed_buckets.get(&key);
        if covered_until.is_some_and(|until| purge_time.unwrap_or(Timestamp::MAX) <= until) {
            return Ok(());
        }
        let purge_time = purge_time.map(|time| time + SPARE_HORIZONS * micros(self.horizon.0));
        let write_time = purge_time.map_or(self.env.now(), |time| time - BUCKET_WRITE_TIME_LAG);
        // The margin covers the time until the cells are written, and differences between clocks.
        let ttl = self.ttl(purge_time.map(|time| time + micros(self.horizon.0)));
        let values = (topic.as_str(), bucket, write_time, ttl);
        self.execute(&self.statements.write_bucket, values).await?;
        self.listed_buckets.insert(key, purge_time.unwrap_or(Timestamp::MAX));
        Ok(())
    }
}

/// Returns whether an expiring cell may replace a value in the `payload` column, and so needs a
/// marker there. A log's entries always expire, so most of them need no marker. An edit of a
/// message needs one, because format 1 kept the original text in `payload`.
fn may_replace_a_payload(topic: &Topic, cell: &Cell) -> bool {
    let is_edit = cell.key == MESSAGE && views::time_of(&cell.r#type) < Some(cell.timestamp);
    !topic.is_log() || is_edit
}
