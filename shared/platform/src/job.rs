//! Work that can outlast one call, such as a function's. It is done in steps, and keeps its place for the next call.

#[cfg(test)]
mod tests;

use async_trait::async_trait;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::clock::Clock;
use crate::fact_index::MAX_INDEX_LAG;
use crate::store::{Action, Condition, Key, Kind, Stored};
use crate::{Fault, Platform};

#[async_trait]
pub trait Job: Send {
    /// How far the work has come.
    type Place: Send;
    type Error: From<Fault>;

    /// Does a bounded piece of the work, and moves `place` past it. After a failure the same piece may be done again.
    async fn step(&mut self, place: &mut Self::Place) -> Result<Progress, Self::Error>;

    /// Called when the deadline stops the job, for one that holds work of earlier steps in memory.
    async fn pause(&mut self, _place: &mut Self::Place) -> Result<(), Self::Error> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Unfinished,
    Finished,
}

impl Progress {
    /// For a step that reads one page, and has learnt where the next one starts.
    pub fn with_next_page<T>(next: &Option<T>) -> Self {
        match next {
            Some(_) => Self::Unfinished,
            None => Self::Finished,
        }
    }
}

/// Takes steps until the job has finished or `deadline` has passed. It always takes one, so every call gets further.
///
/// This is all that a job needs whose steps commit their place along with their work. Any other has a [`Bookmark`].
pub async fn take_steps<J: Job>(
    clock: &dyn Clock,
    job: &mut J,
    place: &mut J::Place,
    deadline: Timestamp,
) -> Result<Progress, J::Error> {
    while job.step(place).await? == Progress::Unfinished {
        if clock.now() >= deadline {
            job.pause(place).await?;
            return Ok(Progress::Unfinished);
        }
    }
    Ok(Progress::Finished)
}

/// Whether a stored time is from a clock that was ahead, by more than clocks that are right may differ. Going by it
/// would put the work off until that time.
pub fn is_ahead(time: Timestamp, now: Timestamp) -> bool {
    time.duration_since(now) > MAX_INDEX_LAG
}

/// How soon a job that has finished begins again, counted from when it last began.
#[derive(Clone, Debug)]
pub enum Repeat {
    AtEveryCall,
    After(SignedDuration),
    /// On the next calendar day in this time zone.
    Daily(TimeZone),
}

impl Repeat {
    pub fn is_due(&self, last_began: Timestamp, now: Timestamp) -> bool {
        if is_ahead(last_began, now) {
            return true;
        }
        match self {
            Self::AtEveryCall => true,
            Self::After(interval) => now.duration_since(last_began) >= *interval,
            Self::Daily(zone) => zone.to_datetime(last_began).date() < zone.to_datetime(now).date(),
        }
    }
}

/// Where the next page starts, in a table that its reader knows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Cursor {
    pub partition: String,
    pub sort: String,
}

impl Cursor {
    pub fn key_in(&self, table: &'static str) -> Key {
        Key { table, partition: self.partition.clone(), sort: self.sort.clone() }
    }
}

impl From<Key> for Cursor {
    fn from(Key { partition, sort, .. }: Key) -> Self {
        Self { partition, sort }
    }
}

/// One run of a job from its beginning to its end, over any number of calls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Stored)]
pub struct Run<Place> {
    pub began: Timestamp,
    pub finished: bool,
    pub place: Place,
}

impl<Place> Run<Place> {
    pub fn begin(now: Timestamp, place: Place) -> Self {
        Self { began: now, finished: false, place }
    }
}

/// The record that keeps a job's latest run. Of two processes at one job, the last to write counts.
pub struct Bookmark<Place> {
    kind: Kind<Run<Place>>,
    job: &'static str,
}

impl<Place: Stored + Sync> Bookmark<Place> {
    pub const fn new(table: &'static str, job: &'static str) -> Self {
        Self { kind: Kind::new(table, "job"), job }
    }

    /// The latest run, finished or not. One that began under a clock that was ahead counts as none.
    pub async fn last_run(&self, platform: &Platform) -> Result<Option<Run<Place>>, Fault> {
        match self.kind.get(&*platform.store, self.key()).await? {
            Some(stored) if !is_ahead(stored.value.began, platform.clock.now()) => Ok(Some(stored.value)),
            _ => Ok(None),
        }
    }

    /// The run that is unfinished, or else a new one if that is due. `start` gives a new run's place, from the last run.
    pub async fn due_run(
        &self,
        platform: &Platform,
        repeat: &Repeat,
        start: impl FnOnce(Option<Run<Place>>) -> Place + Send,
    ) -> Result<Option<Run<Place>>, Fault> {
        let now = platform.clock.now();
        match self.last_run(platform).await? {
            Some(last) if !last.finished => Ok(Some(last)),
            Some(last) if !repeat.is_due(last.began, now) => Ok(None),
            last => Ok(Some(Run::begin(now, start(last)))),
        }
    }

    /// [Takes steps](take_steps) from the run's place, and stores where they got to. A failure stores nothing.
    pub async fn resume<J: Job<Place = Place>>(
        &self,
        platform: &Platform,
        job: &mut J,
        run: &mut Run<Place>,
        deadline: Timestamp,
    ) -> Result<Progress, J::Error> {
        let progress = take_steps(&*platform.clock, job, &mut run.place, deadline).await?;
        run.finished = progress == Progress::Finished;
        self.save(platform, run).await?;
        Ok(progress)
    }

    pub async fn save(&self, platform: &Platform, run: &Run<Place>) -> Result<(), Fault> {
        let put = self.kind.put(self.key(), run, 1, Condition::Always);
        Ok(platform.store.commit(&[put]).await?)
    }

    /// Makes the next call begin a new run.
    pub async fn forget(&self, platform: &Platform) -> Result<(), Fault> {
        Ok(platform.store.commit(&[Action::Delete(self.key(), Condition::Always)]).await?)
    }

    /// For the test of a place's bytes: see [`Kind::assert_bytes`].
    #[track_caller]
    pub fn assert_bytes(&self, run: &Run<Place>, body: &[u8]) {
        self.kind.assert_bytes(run, body);
    }

    fn key(&self) -> Key {
        self.kind.key(self.job, "")
    }
}
