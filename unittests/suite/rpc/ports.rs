//! How many ports and lanes an image gets, and the settings.

use unittests::prelude::*;

use super::client::Client;
use super::library::{check_host_calls, check_numbered_lines};

pub fn register(s: &mut Suite) {
    s.group("rpc::ports");
    for (image, most) in [("rpc", 4096), ("rpc_doorbell", 16384)] {
        s.test(
            format!("{image}_has_one_for_each_resident_wave"),
            move |d| {
                let units = d.info::<u32>(OL_DEVICE_INFO_NUM_COMPUTE_UNITS) as usize;
                let ports = Client::new(d, image).ports;
                match d.kind() {
                    OL_DEVICE_TYPE_CPU => assert_eq!(ports, most.min(8 * units)),
                    _ => assert!(
                        ports == most
                            || ports < most && ports > units && ports.is_multiple_of(units),
                        "{ports}"
                    ),
                }
            },
        )
        .on(Rig::OURS);

        s.test(format!("{image}_can_have_the_most"), move |d| {
            let client = Client::new(d, image);
            assert_eq!(client.ports, most);
            [0, 511, 512, most - 1]
                .into_iter()
                .for_each(|port| client.check_served(port));
        })
        .on(Rig::OURS)
        .once()
        .env("OFFLOAD_RPC_PORTS", format!(" {most}\r\n"));

        for value in ["0".into(), "many".into(), (most + 1).to_string()] {
            refuses(s, image, "OFFLOAD_RPC_PORTS", value, format!("1 to {most}"));
        }
    }
    refuses(
        s,
        "rpc",
        "OFFLOAD_RPC_SPIN_US",
        "-1".into(),
        "0 to 1000000".into(),
    );
    refuses(
        s,
        "rpc",
        "OFFLOAD_RPC_SLEEP_US",
        "0".into(),
        "1 to 1000000".into(),
    );

    s.test("one_serves_a_full_device", |d| {
        if d.backend() == OL_PLATFORM_BACKEND_AMDGPU {
            skip("AMD devices need a port for each wave");
        }
        d.launch(
            None,
            d.program("rpc").kernel("number_lines"),
            Grid::new(40, 256),
            &[],
        );
    })
    .on(Rig::OURS)
    .once()
    .env("OFFLOAD_RPC_PORTS", "1")
    .check_output(|ended| check_numbered_lines(ended, 40 * 256));

    s.test("too_few_for_amd_log_a_warning", |d| drop(d.program("rpc")))
        .on(&[Rig::Hsa])
        .env("OFFLOAD_RPC_PORTS", "2")
        .check_output(|ended| assert!(ended.stderr.contains("can deadlock with fewer"), "{ended}"));

    s.test("a_server_that_never_spins_still_serves", |d| {
        check_host_calls(d, "rpc", Grid::new(2, 8))
    })
    .on(Rig::OURS)
    .once()
    .env("OFFLOAD_RPC_SPIN_US", "0")
    .env("OFFLOAD_RPC_SLEEP_US", "1000");

    s.test("a_client_of_unknown_size_is_refused", |d| {
        let error = d
            .try_load(&d.image("rpc_odd_client"))
            .refused(OL_ERRC_INVALID_BINARY);
        error.mentions(560).mentions(552).mentions(2096);
    })
    .on(Rig::OURS);

    s.test("a_wave64_image_has_64_lanes_on_any_amd_device", |d| {
        d.require(OL_PLATFORM_BACKEND_AMDGPU);
        assert_eq!(Client::new(d, "rpc_wave64").width, 64);
        check_host_calls(d, "rpc_wave64", Grid::new(3, 64));
    })
    .on(&[Rig::Hsa, Rig::Gpu]);
}

fn refuses(s: &mut Suite, image: &'static str, name: &'static str, value: String, range: String) {
    let test = s.test(format!("{image}_refuses_{name}_of_{value}"), move |d| {
        d.try_load(&d.image(image))
            .refused(OL_ERRC_INVALID_VALUE)
            .mentions(name)
            .mentions(&range);
    });
    test.on(&[Rig::Cpu]).env(name, value);
}
