//! Progress on standard error. It shows only on a terminal, and is wiped when dropped.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use navmesh_query::Navigator;

const TICK: Duration = Duration::from_millis(100);

/// For work of unknown length.
pub fn spinner(doing: String) -> ProgressBar {
    start(ProgressBar::new_spinner().with_message(doing), "{spinner} {msg} {elapsed}")
}

pub fn bar(doing: &'static str, steps: usize) -> ProgressBar {
    start(ProgressBar::new(steps as u64).with_message(doing), "{msg} {wide_bar} {pos}/{len}, {eta} left")
}

fn start(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(TICK);
    }
    bar
}

/// Runs `work`, and counts the tiles that it builds.
pub fn building_tiles<T>(navigator: &Navigator, work: impl FnOnce() -> T) -> T {
    let spinner = spinner("searching".into());
    let (working, done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(format!("searching, {} tiles built", navigator.stats().builds));
            }
        });
        let _until_done = working;
        work()
    })
}
