//! Choosing backends in `olInit`.

use unittests::prelude::*;

const CUDA: u32 = OL_PLATFORM_BACKEND_CUDA;
const AMD: u32 = OL_PLATFORM_BACKEND_AMDGPU;
const CPU: u32 = OL_PLATFORM_BACKEND_UNKNOWN;
const HOST: u32 = OL_PLATFORM_BACKEND_HOST;

fn choice(backends: &[u32]) -> v23::ol_init_args_t {
    v23::ol_init_args_t {
        Size: size_of::<v23::ol_init_args_t>(),
        NumPlatforms: backends.len() as u32,
        Platforms: backends.as_ptr(),
    }
}

fn listed() -> Vec<u32> {
    let mut backends = Vec::from_iter(all_devices().into_iter().map(Device::backend));
    backends.dedup();
    backends
}

fn listed_with(backends: &[u32]) -> Vec<u32> {
    call23!(olInit(&choice(backends))).unwrap();
    let listed = listed();
    ok!(olShutDown());
    listed
}

fn test<'a>(s: &'a mut Suite, name: &str, body: fn()) -> &'a mut unittests::Test {
    s.unstarted(name, body).on(&[Rig::Mixed]).through(23).once()
}

pub fn register(s: &mut Suite) {
    s.group("olInit::with_backends");
    test(s, "starts_those_alone_and_the_host", || {
        assert_eq!(listed_with(&[AMD, 77, AMD]), [AMD, HOST]);
        assert_eq!(driver::CUDA.calls("cuInit"), 0);
        assert_eq!(listed_with(&[CPU, CUDA]), [CUDA, CPU, HOST]);
        assert_eq!(listed_with(&[OL_PLATFORM_BACKEND_LEVEL_ZERO]), [HOST]);
        assert_eq!(listed_with(&[77]), [HOST]);
        assert_eq!(listed_with(&[]), [AMD, CUDA, HOST]);
    })
    .env("OFFLOAD_BACKENDS", "");
    test(s, "is_narrowed_by_the_setting", || {
        let allowed = listed_with(&[]);
        assert_eq!(listed_with(&[AMD, CUDA, CPU]), allowed);
        for &backend in &allowed[..allowed.len() - 1] {
            assert_eq!(listed_with(&[backend]), [backend, HOST]);
        }
    })
    .on(Rig::OURS);
    test(s, "a_nested_call_reads_nothing", || {
        call23!(olInit(&choice(&[CUDA]))).unwrap();
        call23!(olInit(&choice(&[AMD]))).unwrap();
        call23!(olInit(&v23::ol_init_args_t {
            Size: 0,
            ..choice(&[])
        }))
        .unwrap();
        assert_eq!(listed(), [CUDA, HOST]);
        let error = refused!(OL_ERRC_NOT_FOUND, olxCheckBackend(AMD));
        error.mentions("did not ask");
    });
    test(s, "bad_arguments_start_nothing", || {
        let mut arguments = choice(&[CUDA]);
        arguments.Size -= 1;
        call23!(olInit(&arguments))
            .refused(OL_ERRC_INVALID_SIZE)
            .mentions(23);
        (arguments.Size, arguments.Platforms) = (4096, null());
        call23!(olInit(&arguments)).refused(OL_ERRC_INVALID_NULL_POINTER);
        refused!(OL_ERRC_UNINITIALIZED, olShutDown());
        arguments.NumPlatforms = 0;
        call23!(olInit(&arguments)).unwrap();
    })
    .on(Rig::OURS);
}
