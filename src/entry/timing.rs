//! Telling the timeline of each call.

use super::location::Location;
use crate::error::Result;
use crate::profiler::{self, Fields, Source, Span, Time};
use crate::types::CEnum;

pub fn timed(
    name: &'static str,
    location: impl Fn() -> Option<Location>,
    call: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let describe = || (name, location().map_or(Fields::new(), fields));
    let (start, span) = (Time::now(), Span::begin(Source::Api, describe));
    let outcome = call();
    // The call that starts the library is the one that may turn the timeline on.
    let late = || profiler::is_on().then(|| Span::since(start, Source::Api, describe()));
    if let Some(span) = span.or_else(late) {
        span.end(match &outcome {
            Ok(()) => vec![("result", "OL_SUCCESS".into())],
            Err(error) => vec![
                ("result", error.code().c_name().into()),
                ("details", error.details().into()),
            ],
        });
    }
    outcome
}

fn fields(at: Location) -> Fields {
    vec![
        ("function", at.function.into()),
        ("file", at.file.into()),
        ("line", at.line.into()),
        ("column", at.column.into()),
    ]
}
