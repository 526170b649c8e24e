//! Every test that goes through the library's C ABI.

mod abi;
mod amd;
mod api;
mod bitcode;
mod cc;
mod clients;
mod command;
mod contract;
mod corpus;
mod cpu;
mod cuda_stand_in;
mod cuda_unknowns;
mod docs;
mod ext;
mod harness;
mod images;
mod install;
mod kernels;
mod limits;
mod llvm_defects;
mod llvm_defects_hsa;
mod long_runs;
mod math;
mod rpc;
mod settings;
mod steady_state;
mod support;
mod timeline;
mod transfers;
mod trust;

fn main() -> std::process::ExitCode {
    let mut suite = unittests::Suite::default();
    harness::register(&mut suite);
    abi::register(&mut suite);
    api::register(&mut suite);
    contract::register(&mut suite);
    clients::register(&mut suite);
    kernels::register(&mut suite);
    corpus::register(&mut suite);
    math::register(&mut suite);
    cpu::register(&mut suite);
    cc::register(&mut suite);
    command::register(&mut suite);
    install::register(&mut suite);
    docs::register(&mut suite);
    bitcode::register(&mut suite);
    ext::register(&mut suite);
    transfers::register(&mut suite);
    timeline::register(&mut suite);
    long_runs::register(&mut suite);
    steady_state::register(&mut suite);
    images::register(&mut suite);
    limits::register(&mut suite);
    settings::register(&mut suite);
    cuda_stand_in::register(&mut suite);
    cuda_unknowns::register(&mut suite);
    amd::register(&mut suite);
    rpc::register(&mut suite);
    trust::register(&mut suite);
    llvm_defects::register(&mut suite);
    llvm_defects_hsa::register(&mut suite);
    let verdict = unittests::run(suite);
    trust::print_totals();
    verdict
}
