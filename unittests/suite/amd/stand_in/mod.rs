//! The stand-in itself, called directly. The other tests are worth what it catches.

mod behaviour;
pub mod client;
mod mistakes;

pub fn register(s: &mut unittests::Suite) {
    behaviour::register(s);
    mistakes::register(s);
}
