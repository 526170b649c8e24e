//! Calls: the program's, of the API, and its kernels', of the RPC server.

use std::cell::Cell;

use super::event::{Fields, LocalId, Phase, Spot};
use super::recorder::{self, Recorder};
use super::summary::Table;
use super::{Time, Transfer, is_on};

thread_local! {
    /// What the API call that this thread is in has copied or filled.
    static TRANSFER: Cell<Option<Transfer>> = const { Cell::new(None) };
}

#[derive(Clone, Copy)]
pub enum Source {
    Api,
    /// Such a call takes turns with others, perhaps on several threads.
    Rpc,
}

/// A call in progress. It ends when it is dropped.
pub struct Span {
    /// Its place in the recorder, which can then show it if the process ends first.
    key: Option<usize>,
    outcome: Fields,
}

pub struct Begun {
    source: Source,
    name: &'static str,
    start: Spot,
    fields: Fields,
}

/// The current API call has succeeded in this.
#[inline]
pub fn note_transfer(transfer: impl FnOnce() -> Transfer) {
    if is_on() {
        TRANSFER.set(Some(transfer()));
    }
}

impl Span {
    /// `None` while nothing is recorded.
    #[inline]
    pub fn begin(
        source: Source,
        describe: impl FnOnce() -> (&'static str, Fields),
    ) -> Option<Self> {
        is_on().then(|| Self::since(Time::now(), source, describe()))
    }

    #[cold]
    pub fn since(time: Time, source: Source, (name, fields): (&'static str, Fields)) -> Self {
        let key = recorder::with(|recorder| {
            let row = recorder.own_row();
            recorder.spans.insert(Some(Begun {
                source,
                name,
                start: Spot { row, time },
                fields,
            }))
        });
        let outcome = Fields::new();
        Self { key, outcome }
    }

    pub fn end(mut self, outcome: Fields) {
        self.outcome = outcome;
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        let (end, transfer) = (Time::now(), TRANSFER.take());
        // A callback may have forked, and this be the child.
        let Some(key) = self.key.filter(|_| is_on()) else {
            return;
        };
        recorder::with(|recorder| {
            let Some(mut call) = recorder.spans.try_remove(key).flatten() else {
                return;
            };
            call.fields.append(&mut self.outcome);
            if let Some(transfer) = transfer {
                call.fields.push(("bytes", transfer.bytes.into()));
                recorder.count(|summary| summary.add_transfer(transfer));
            }
            call.record(recorder, end);
        });
    }
}

impl Begun {
    fn record(&self, recorder: &mut Recorder, end: Time) {
        let Self { name, start, .. } = *self;
        let length = end.since(start.time);
        let table = match self.source {
            Source::Api => {
                recorder.write(("api", name), Phase::slice(length), start, &self.fields);
                Table::ApiCalls
            }
            Source::Rpc => {
                let local = format!("{:#x}", recorder.new_id());
                let (id2, end) = (LocalId { local }, Spot { time: end, ..start });
                let begin = Phase::Begin { id2: id2.clone() };
                recorder.write(("rpc", name), begin, start, &self.fields);
                recorder.write(("rpc", name), Phase::End { id2 }, end, &[]);
                Table::RpcCalls
            }
        };
        recorder.count(|summary| summary.add_time(table, name, length));
    }
}

/// The process is ending, in the middle of these calls.
pub fn record_unfinished(recorder: &mut Recorder) {
    // Their threads run on for a moment, so the places stay taken.
    let calls = Vec::from_iter(recorder.spans.iter_mut().flat_map(|(_, call)| call.take()));
    let now = Time::now();
    for mut call in calls {
        call.fields.push(("unfinished", true.into()));
        call.record(recorder, now);
    }
}
