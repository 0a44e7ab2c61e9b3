//! The transport's `Call` and `Route` for this application, and how a handler reaches its world.

use std::sync::Arc;

use navmesh_world::Write;

use crate::app::App;
use crate::error::{Code, Problem};
use crate::worlds::hosted::{Committed, HostedWorld};

pub type Call = crate::http::call::Call<App>;
pub type Route = crate::http::route::Route<App>;

impl Call {
    /// The world that the route's `{world}` names. A replica that lacks it asks the log before it refuses.
    pub async fn world(&self) -> Result<Arc<HostedWorld>, Problem> {
        let worlds = &self.app.worlds;
        let name = self.segment("world");
        let hosted = match worlds.get(name) {
            Err(problem) if problem.code == Code::NoSuchWorld && worlds.is_replica() => {
                let name = name.to_owned();
                let permit = self.app.scheduler.lookups.admit()?;
                permit.run(Some(self.deadline()), move || worlds.discover(&name)).await?
            }
            found => found?,
        };
        hosted.poll_file(self.received).await;
        Ok(hosted)
    }

    /// Makes a write that this request carried. It happens even if the connection closes first.
    pub async fn write(&self, hosted: &Arc<HostedWorld>, write: Write) -> Result<Committed, Problem> {
        hosted.write(write, Box::new(self.body_reservation())).await
    }
}
