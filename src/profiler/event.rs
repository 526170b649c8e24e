//! The events of Chrome's trace format, as far as we use them.

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Time;

/// What a viewer shows of the selected slice.
pub type Fields = Vec<(&'static str, Value)>;

/// A thread's id, or a number above all of those for a queue.
pub type Row = u64;

#[derive(Serialize)]
#[serde(tag = "ph")]
pub enum Phase {
    #[serde(rename = "X")]
    Slice { dur: f64 },
    /// The two ends of a slice that may overlap others, and gets a row from the viewer.
    #[serde(rename = "b")]
    Begin { id2: LocalId },
    #[serde(rename = "e")]
    End { id2: LocalId },
    #[serde(rename = "s")]
    ArrowTail { id: u64 },
    #[serde(rename = "f")]
    ArrowHead { id: u64, bp: Binding },
    #[serde(rename = "M")]
    Label,
}

#[derive(Clone, Serialize)]
pub struct LocalId {
    pub local: String,
}

#[derive(Serialize)]
pub enum Binding {
    #[serde(rename = "e")]
    EnclosingSlice,
}

/// A moment on one row.
#[derive(Clone, Copy)]
pub struct Spot {
    pub row: Row,
    pub time: Time,
}

#[derive(Serialize)]
pub struct Event<'a> {
    pub name: &'a str,
    pub cat: &'a str,
    #[serde(flatten)]
    pub phase: Phase,
    pub ts: f64,
    pub pid: u32,
    pub tid: Row,
    #[serde(serialize_with = "as_map", skip_serializing_if = "<[_]>::is_empty")]
    pub args: &'a [(&'static str, Value)],
}

impl Phase {
    pub fn slice(nanoseconds: i64) -> Self {
        Self::Slice {
            dur: nanoseconds as f64 / 1e3,
        }
    }
}

fn as_map<S: Serializer>(fields: &[(&str, Value)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(fields.iter().map(|(name, value)| (name, value)))
}
