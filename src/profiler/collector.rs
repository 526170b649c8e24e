//! The thread that fetches the devices' times and flushes the file, so that a program which hangs
//! or crashes has lost only its last moments.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{Track, recorder};
use crate::{os, panics};

const TICK: Duration = Duration::from_millis(50);

static STATE: Mutex<State> = Mutex::new(State {
    tracks: Vec::new(),
    thread: None,
    is_running: false,
});
static CHANGED: Condvar = Condvar::new();

struct State {
    /// Those that hold entries.
    tracks: Vec<Arc<Track>>,
    /// Taken away to make it stop.
    thread: Option<JoinHandle<()>>,
    is_running: bool,
}

pub fn start() {
    let mut state = STATE.lock();
    match os::spawn("ol-timeline", run) {
        Ok(thread) => (state.thread, state.is_running) = (Some(thread), true),
        Err(cause) => log::warn!("the timeline will be late, and may lack work: {cause}"),
    }
}

pub fn watch(track: Arc<Track>) {
    STATE.lock().tracks.push(track);
}

/// Returns after a last round.
pub fn stop() {
    let thread = STATE.lock().thread.take();
    CHANGED.notify_all();
    match thread.map(JoinHandle::join) {
        Some(Ok(())) => {}
        // The program is shutting the library down from an exit handler, say.
        _ => round(&mut STATE.lock(), true),
    }
}

/// The same, but a driver that is stuck cannot keep the process from ending.
pub fn stop_within(patience: Duration) {
    if let Some(mut state) = STATE.try_lock_for(patience)
        && state.thread.take().is_some()
    {
        CHANGED.notify_all();
        CHANGED.wait_while_for(&mut state, |state| state.is_running, patience);
    }
}

fn run() {
    recorder::with(|recorder| recorder.is_tended = true);
    let mut state = STATE.lock();
    while state.is_running {
        CHANGED.wait_while_for(&mut state, |state| state.thread.is_some(), TICK);
        let last = state.thread.is_none();
        round(&mut state, last);
        state.is_running = !last;
    }
    CHANGED.notify_all();
}

fn round(state: &mut MutexGuard<'_, State>, last: bool) {
    let mut tracks = std::mem::take(&mut state.tracks);
    MutexGuard::unlocked(state, || {
        tracks.retain(|track| matches!(panics::catch(|| Ok(track.collect(last))), Ok(false)));
        recorder::with(|recorder| {
            recorder.flush();
            recorder.is_tended = !last;
        });
    });
    state.tracks.append(&mut tracks);
}
