//! A replica's ear: one thread that hears which worlds changed, and has their writers catch up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::hosted::Hosted;
use super::registry::Store;
use crate::cli::Failure;
use crate::error::Problem;
use crate::storage::log::{Log, LogError, News};

/// How often every head is compared, which finds what no news tells of: a loss.
const SWEEP: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(200);

impl Store {
    /// Whether other processes write to the same worlds.
    pub fn is_replica(&self) -> bool {
        self.shared.is_replica()
    }

    /// Finds a world that another replica may have created a moment ago. This blocks.
    pub fn discover(&self, name: &str) -> Result<Arc<Hosted>, Problem> {
        let _roster = self.roster.lock();
        self.look_up(name)?;
        self.get(name)
    }

    /// Follows a shared log for ever, unless its worlds cannot be loaded. This blocks.
    pub fn follow(&self) -> Result<(), Failure> {
        let Some((log, news)) = self.shared.log.as_deref().and_then(|log| Some((log, log.news()?))) else {
            return Ok(());
        };
        while !self.start()? {
            std::thread::sleep(RETRY);
        }
        let mut refused = BTreeSet::new();
        loop {
            let round = || Ok(self.shared.figures.note(self.listen(log, news, &mut refused))?);
            if Problem::catching(round).is_err() {
                std::thread::sleep(RETRY);
            }
        }
    }

    /// One sweep, and the news until the next. `refused` holds the worlds that could not be loaded.
    fn listen(&self, log: &dyn Log, news: &dyn News, refused: &mut BTreeSet<String>) -> Result<(), LogError> {
        let mut seen = news.latest()?;
        let heads = log.heads().inspect_err(|error| {
            // One head that cannot be read must stop its own world, and no other.
            if matches!(error, LogError::Damaged(_) | LogError::Newer { .. }) {
                self.all().iter().for_each(Hosted::nudge);
            }
        });
        let mut heads: BTreeMap<_, _> = heads?.into_iter().collect();
        self.shared.figures.note(Ok(()))?;
        let mut lag = 0;
        for hosted in self.all() {
            let head = heads.remove(&hosted.name).map(|head| head.at);
            if head != hosted.position() || head.is_none() || hosted.check_fault().is_err() {
                hosted.nudge();
            }
            lag = lag.max(head.map_or(0, |at| at.revision.saturating_sub(hosted.now().world.revision())));
        }
        self.shared.figures.lag.set(lag as i64);
        if let Some(_roster) = self.roster.try_lock() {
            self.drop_retired();
        }
        refused.retain(|name| heads.contains_key(name));
        heads.keys().for_each(|name| self.hear_of(name, refused));

        let swept = Instant::now();
        while swept.elapsed() < SWEEP {
            for name in news.wait(&mut seen)?.into_iter().collect::<BTreeSet<_>>() {
                if !refused.contains(&name) {
                    self.hear_of(&name, refused);
                }
            }
        }
        Ok(())
    }

    fn hear_of(&self, name: &str, refused: &mut BTreeSet<String>) {
        if let Some(hosted) = self.hosted(name) {
            return hosted.nudge();
        }
        let _roster = self.roster.lock();
        match self.look_up(name) {
            // If a request loaded it meanwhile, that may have been before this news.
            Ok(_) => self.hosted(name).iter().for_each(Hosted::nudge),
            Err(error) if refused.insert(name.into()) => {
                tracing::error!(world = name, %error, "this world cannot be served");
            }
            Err(_) => {}
        }
    }
}
