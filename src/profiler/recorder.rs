//! Where all that is recorded goes: the file and the summary, behind one lock.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use slab::Slab;

use super::Time;
use super::event::{Event, Phase, Row, Spot};
use super::file::TraceFile;
use super::span::Begun;
use super::summary::{LiveObjects, Summary};
use crate::error::Result;
use crate::os;

static RECORDER: Mutex<Option<Recorder>> = Mutex::new(None);

pub struct Recorder {
    pid: u32,
    /// With the path that was asked for.
    file: Option<(PathBuf, TraceFile)>,
    /// Counts the files, so that a thread can tell whether the current one has its name.
    edition: u64,
    last_id: u64,
    pub summary: Option<Summary>,
    pub spans: Slab<Option<Begun>>,
    /// The collector will flush the file before long.
    pub is_tended: bool,
}

pub fn with<T>(action: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
    RECORDER.lock().as_mut().map(action)
}

/// For the end of the process. A signal handler may have called `exit` on the lock's holder.
pub fn with_patience<T>(patience: Duration, action: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
    RECORDER.try_lock_for(patience)?.as_mut().map(action)
}

/// Carries on with what the last start of the library set up, as far as the settings are the same.
pub fn configure(
    path: Option<PathBuf>,
    overwrite: bool,
    live_objects: Option<fn() -> LiveObjects>,
) -> Result<()> {
    let (mut slot, pid) = (RECORDER.lock(), std::process::id());
    let parent = slot.take_if(|recorder| recorder.pid != pid);
    let recorder = slot.get_or_insert_with(|| Recorder {
        pid,
        file: None,
        edition: parent.as_ref().map_or(0, |parent| parent.edition + 1),
        last_id: 0,
        summary: None,
        spans: Slab::new(),
        is_tended: false,
    });
    if path.as_ref() != recorder.file.as_ref().map(|(asked, _)| asked) {
        let create = |path: PathBuf| TraceFile::create(&path, overwrite).map(|file| (path, file));
        recorder.file = path.map(create).transpose()?;
        recorder.edition += 1;
        let program = std::env::args_os().next().unwrap_or_default();
        recorder.label("process_name", pid.into(), &program.to_string_lossy());
    }
    recorder.summary = live_objects.map(|live_objects| {
        (recorder.summary.take()).unwrap_or_else(|| Summary::new(live_objects))
    });
    Ok(())
}

pub fn count_live_objects() {
    // Counting takes the runtime's locks, so ours is let go meanwhile.
    if let Some(live_objects) =
        with(|recorder| Some(recorder.summary.as_ref()?.live_objects)).flatten()
    {
        let found = live_objects();
        with(|recorder| recorder.count(|summary| summary.add_leftovers(found)));
    }
}

impl Recorder {
    pub fn write(
        &mut self,
        (cat, name): (&str, &str),
        phase: Phase,
        at: Spot,
        args: &[(&'static str, Value)],
    ) {
        let Some((_, file)) = &mut self.file else {
            return;
        };
        file.add(&Event {
            name,
            cat,
            phase,
            ts: at.time.microseconds(),
            pid: self.pid,
            tid: at.row,
            args,
        });
        if !self.is_tended {
            file.flush();
        }
    }

    pub fn flush(&mut self) {
        if let Some((_, file)) = &mut self.file {
            file.flush();
        }
    }

    pub fn count(&mut self, add: impl FnOnce(&mut Summary)) {
        self.summary.as_mut().map(add);
    }

    /// For an arrow or an overlapping slice.
    pub fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn name_row(&mut self, row: Row, name: &str) {
        self.label("thread_name", row, name);
    }

    /// The calling thread's row.
    pub fn own_row(&mut self) -> Row {
        thread_local! {
            /// With no destructor, so it still works in those of the program's thread-locals.
            static KNOWN: Cell<Option<(u64, Row)>> = const { Cell::new(None) };
        }
        match KNOWN.get() {
            Some((edition, row)) if edition == self.edition => row,
            _ => {
                let (row, name) = os::thread_id_and_name();
                self.name_row(row, &name);
                KNOWN.set(Some((self.edition, row)));
                row
            }
        }
    }

    fn label(&mut self, what: &str, row: Row, name: &str) {
        let time = Time::default();
        let args = [("name", name.into())];
        self.write(
            ("__metadata", what),
            Phase::Label,
            Spot { row, time },
            &args,
        );
    }
}
