//! Loads a shared object from memory.

use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, ptr};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use tempfile::{NamedTempFile, TempPath};

use crate::{LoadError, sanitizers};

pub struct SharedObject {
    /// What the loader added to the file's addresses.
    pub base: usize,
    _library: Library,
    /// Debuggers and sanitizers open the object again by its path, which lasts as long as this.
    _file: Option<File>,
}

impl SharedObject {
    /// `bytes` must be a checked image: the loader trusts them.
    pub fn load(bytes: &[u8]) -> Result<Self, LoadError> {
        file_limit::check(bytes.len() as u64)?;
        // Any failure here, such as a folder that allows no code, costs only the names.
        let named = file_for_profiler(bytes).and_then(|(file, _path)| Self::open(file).ok());
        if let Some(object) = named {
            return Ok(object);
        }
        let mut file = memory_file()?;
        file.write_all(bytes)?;
        Self::open(file)
    }

    fn open(file: File) -> Result<Self, LoadError> {
        let path = unique_path(&file)?;
        // SAFETY: loading an image runs none of its code but a sanitizer's registration.
        let library = unsafe { Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL) };
        let handle = library?.into_raw();
        let mut link_map = ptr::null::<usize>();
        // SAFETY: the handle is open, and the first field of a link map is the base.
        let (base, library) = unsafe {
            libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut link_map).cast());
            (*link_map, Library::from_raw(handle))
        };
        Ok(Self {
            base,
            _library: library,
            _file: descriptors_to_spare(&file).then_some(file),
        })
    }
}

/// valgrind and perf find symbols only in a file that has a name. valgrind reads them during the
/// load, so its file goes with the path that is returned. perf reads them after the process has
/// ended, so its file stays, in the cache of such files that perf names to its children.
fn file_for_profiler(bytes: &[u8]) -> Option<(File, Option<TempPath>)> {
    let cache = env::var_os("PERF_BUILDID_DIR").map(|folder| Path::new(&folder).join("offload"));
    let mut file = match &cache {
        Some(folder) => fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder)),
        None if sanitizers::is_under_valgrind() => NamedTempFile::with_prefix("offload-image-"),
        None => return None,
    }
    .ok()?;
    file.write_all(bytes).ok()?;
    let Some(folder) = cache else {
        let (file, path) = file.into_parts();
        return Some((file, Some(path)));
    };
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes);
    Some((
        file.persist(folder.join(format!("{hash:016x}.so"))).ok()?,
        None,
    ))
}

fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string.
    let create = |flags| unsafe { libc::memfd_create(c"offload-image".as_ptr(), flags) };
    // Linux 6.3 and later may insist on `MFD_EXEC`, and earlier ones refuse it.
    let descriptor = match create(libc::MFD_CLOEXEC | libc::MFD_EXEC) {
        -1 => create(libc::MFD_CLOEXEC),
        descriptor => descriptor,
    };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, so nothing else owns it.
    Ok(unsafe { File::from_raw_fd(descriptor) })
}

/// The loader and the sanitizers know an object by its path, and descriptors are reused. So the
/// path spells a count in steps that lead nowhere. It names the process, for a debugger's sake.
fn unique_path(file: &File) -> io::Result<String> {
    static LOADS: AtomicU64 = AtomicU64::new(1);
    let count = format!("{:b}", LOADS.fetch_add(1, Ordering::Relaxed));
    let steps = count.replace('0', "/").replace('1', "./");
    let process = fs::read_link("/proc/self")?;
    let (process, descriptor) = (process.display(), file.as_raw_fd());
    Ok(format!("/proc/{process}/fd/{steps}{descriptor}"))
}

/// Many images must not use up the program's descriptors. A new one is the lowest that is free.
fn descriptors_to_spare(file: &File) -> bool {
    // SAFETY: `sysconf` has no preconditions.
    let limit = unsafe { libc::sysconf(libc::_SC_OPEN_MAX) };
    libc::c_long::from(file.as_raw_fd()) < limit / 4
}
