//! The promises that hold across functions.

mod bounds;
mod cache;
mod copies;
mod errors;
mod faults;
mod handles;
mod launches;
mod lifetimes;
mod order;
mod own_cuda;
pub mod registration;
pub mod start;
mod threads;

pub fn register(s: &mut unittests::Suite) {
    errors::register(s);
    handles::register(s);
    order::register(s);
    launches::register(s);
    copies::register(s);
    bounds::register(s);
    registration::register(s);
    lifetimes::register(s);
    cache::register(s);
    threads::register(s);
    faults::register(s);
    start::register(s);
    own_cuda::register(s);
}
