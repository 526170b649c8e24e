//! The executable and the shared libraries that the process has loaded.

use std::ffi::{CStr, c_int, c_void};
use std::slice;

use libc::{PT_DYNAMIC, PT_LOAD, dl_phdr_info};
use once_cell::sync::Lazy;

const DT_NULL: usize = 0;
const DT_NEEDED: usize = 1;
const DT_STRTAB: usize = 5;
const DT_STRSZ: usize = 10;
const DT_SONAME: usize = 14;

/// The starts of the file names of the GPU drivers, and of what those load by themselves.
const DRIVERS: [&str; 4] = ["libcuda.so", "libnvidia-", "libhsa-", "libamd_comgr"];

static APPLICATION: Lazy<Vec<Object>> = Lazy::new(application_objects);

/// Whether the process has loaded a shared library whose file name starts with `prefix`.
pub fn is_library_loaded(prefix: &str) -> bool {
    let mut found = false;
    for_each(|info| found |= file_name(info).starts_with(prefix.as_bytes()));
    found
}

/// Whether the application could call the driver whose file name starts with `driver`: an object
/// other than this library, the drivers and their dependencies links it, or imports `dlopen`.
pub fn application_can_reach(driver: &str) -> bool {
    let links = |object: &Object| {
        object
            .needed
            .iter()
            .any(|it| it.starts_with(driver.as_bytes()))
    };
    APPLICATION
        .iter()
        .any(|object| object.imports_dlopen || links(object))
}

/// Comes before the first driver is loaded, so that what a driver opens by itself is not taken for
/// the application's. The application can add no object later unless it imports `dlopen`.
pub fn note_application_objects() {
    Lazy::force(&APPLICATION);
}

fn application_objects() -> Vec<Object> {
    let mut objects = Vec::new();
    for_each(|info| objects.extend(Object::read(info)));
    let is_root = |object: &mut Object| {
        let is_driver = |name: &&str| object.name.starts_with(name.as_bytes());
        object.is_this_library || DRIVERS.iter().any(is_driver)
    };
    let mut ours = Vec::from_iter(objects.extract_if(.., is_root));
    while let Some(user) = ours.pop() {
        ours.extend(objects.extract_if(.., |object| user.needed.contains(&object.name)));
    }
    objects
}

struct Object {
    name: Vec<u8>,
    needed: Vec<Vec<u8>>,
    is_this_library: bool,
    imports_dlopen: bool,
}

impl Object {
    /// `None` for one that is not dynamic.
    fn read(info: &dl_phdr_info) -> Option<Self> {
        let base = info.dlpi_addr as usize;
        // SAFETY: the loader describes an object that stays loaded during the walk.
        let segments = unsafe { slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
        let range = |it: &libc::Elf64_Phdr| {
            base + it.p_vaddr as usize..base + (it.p_vaddr + it.p_memsz) as usize
        };
        let holds = |address: usize| {
            (segments.iter()).any(|it| it.p_type == PT_LOAD && range(it).contains(&address))
        };
        let dynamic = range(segments.iter().find(|it| it.p_type == PT_DYNAMIC)?);
        let first = std::ptr::with_exposed_provenance::<[usize; 2]>(dynamic.start);
        // SAFETY: the dynamic segment is mapped, and is an array of tags with values.
        let entries = unsafe { slice::from_raw_parts(first, dynamic.len() / size_of_val(&*first)) };
        let values = |wanted: usize| {
            let entries = entries.iter().take_while(|[tag, _]| *tag != DT_NULL);
            entries.filter_map(move |&[tag, value]| (tag == wanted).then_some(value))
        };
        // Most loaders relocate this entry, but not in every object.
        let table = values(DT_STRTAB).next()?;
        let table = [table, base.wrapping_add(table)]
            .into_iter()
            .find(|at| holds(*at))?;
        let table = std::ptr::with_exposed_provenance::<u8>(table);
        // SAFETY: the string table is mapped, and has the size that the object states.
        let strings = unsafe { slice::from_raw_parts(table, values(DT_STRSZ).next()?) };
        let string = |at: usize| Some(CStr::from_bytes_until_nul(strings.get(at..)?).ok()?.into());
        let string = |at| string(at).map(std::ffi::CString::into_bytes);

        let needed = Vec::from_iter(values(DT_NEEDED).filter_map(string));
        // A linker may keep a name as the tail of a longer one. A false match only costs speed.
        let names = |symbol: &[u8]| memchr::memmem::find(strings, symbol).is_some();
        Some(Self {
            imports_dlopen: names(b"dlopen\0") || names(b"dlmopen\0"),
            name: (values(DT_SONAME).find_map(string)).unwrap_or_else(|| file_name(info).into()),
            needed,
            is_this_library: holds((is_library_loaded as fn(&str) -> bool) as usize),
        })
    }
}

fn file_name(info: &dl_phdr_info) -> &[u8] {
    // SAFETY: the loader gives a name that ends with a NUL.
    let path = unsafe { CStr::from_ptr(info.dlpi_name) }.to_bytes();
    path.rsplit(|byte| *byte == b'/').next().unwrap_or(path)
}

fn for_each<F: FnMut(&dl_phdr_info)>(mut visit: F) {
    unsafe extern "C" fn each<F: FnMut(&dl_phdr_info)>(
        info: *mut dl_phdr_info,
        _: usize,
        visit: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes its description, and our own pointer.
        unsafe { (*visit.cast::<F>())(&*info) };
        0
    }
    // SAFETY: `visit` outlives the walk.
    unsafe { libc::dl_iterate_phdr(Some(each::<F>), (&raw mut visit).cast()) };
}
