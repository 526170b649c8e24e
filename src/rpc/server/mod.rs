//! The one thread that serves every image of every device.

mod failover;
mod pace;
mod poll_loop;
mod watch_list;

use std::ptr;
use std::sync::Arc;

use parking_lot::Mutex;

use super::image::Image;
use super::{callbacks, handlers};
use crate::backoff::Backoff;
use crate::doorbell::{Doorbell, Helped};
use crate::error::Result;
use failover::Failover;
use pace::Pace;
use poll_loop::PollLoop;
use watch_list::WatchList;

static THREADS: Mutex<Option<Arc<Failover>>> = Mutex::new(None);
static WATCHED: WatchList = WatchList::new();

/// Does nothing if the server runs.
pub fn start() -> Result<()> {
    let mut failover = THREADS.lock();
    if failover.is_none() {
        let pace = Pace::from_settings()?;
        *failover = Some(Failover::start(move |lease| {
            PollLoop::new(&WATCHED, pace, lease).run()
        })?);
    }
    Ok(())
}

/// Ends the server's threads, and forgets the program's handlers. No kernel may need them any more.
pub fn stop() {
    handlers::unregister_all();
    callbacks::unregister_all();
    if let Some(failover) = THREADS.lock().take() {
        failover.stop(|| WATCHED.wake());
        WATCHED.remove_if(|_| true);
    }
}

pub fn watch(image: &Arc<Image>) {
    WATCHED.add(image);
}

pub fn forget(image: &Arc<Image>) {
    WATCHED.remove_if(|other| Arc::ptr_eq(other, image));
}

/// See [`Helper`](crate::doorbell::Helper).
pub fn help(doorbell: &dyn Doorbell) -> Helped {
    let is_theirs = |other: &Arc<dyn Doorbell>| ptr::addr_eq(&**other, doorbell);
    let mut best = Helped::NoCall;
    for image in (0..).map_while(|index| WATCHED.get(index)) {
        if image.channel().doorbell().is_some_and(is_theirs) {
            best = best.max(image.help());
        }
    }
    best
}

/// Waits for the calls that finished kernels left behind, such as a last `free` or an `exit`.
/// It never waits for a call that may block, because its kernel would still be waiting too.
#[inline]
pub fn drain() {
    if !WATCHED.is_empty() {
        serve_leftovers();
    }
}

#[inline(never)]
fn serve_leftovers() {
    let mut leftovers = Vec::new();
    WATCHED.for_each(|image| image.for_each_leftover(|leftover| leftovers.push(leftover)));
    if !leftovers.is_empty() {
        WATCHED.wake();
    }
    for leftover in leftovers {
        // Its handler may need the right that a calling host function has.
        super::while_waiting(|| Backoff::default().until(|| leftover.is_served()));
    }
}
