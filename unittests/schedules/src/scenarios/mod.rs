//! Small programs with a few threads each. The library runs when one begins, and is stopped after
//! it. A scenario fails by an assertion, its own or a mock's, or by never ending.

mod handles;
mod memory;
mod queues;
mod releases;
mod tools;
mod workers;

pub type Scenario = (&'static str, fn());

/// `scenarios![a, b]` lists a module's scenarios as its `ALL`.
macro_rules! scenarios {
    ($($name:ident),* $(,)?) => {
        pub const ALL: &[super::Scenario] = &[$((concat!(module_path!(), "::", stringify!($name)), $name)),*];
    };
}
use scenarios;

pub fn all() -> Vec<Scenario> {
    let all = [
        releases::ALL,
        handles::ALL,
        memory::ALL,
        queues::ALL,
        workers::ALL,
    ]
    .concat();
    let shorten =
        |(name, body): Scenario| (name.trim_start_matches(concat!(module_path!(), "::")), body);
    all.into_iter().map(shorten).collect()
}
