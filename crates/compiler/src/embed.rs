//! An image as data for the application to link.

use crate::build_dir::BuildDir;
use crate::{Error, Options, Result};

/// An object file for the host that defines `const unsigned char NAME[]` and
/// `const size_t NAME_size`.
pub fn embed(options: &Options, name: &str, image: &[u8]) -> Result<Vec<u8>> {
    let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_identifier {
        let cause = format!("cannot embed the image as {name:?}, which is not a C identifier");
        return Err(Error::Unsupported(cause));
    }
    let dir = BuildDir::open(options)?;
    let image = dir.write("image", image)?;
    let file = image.file_name().unwrap_or_default().display();
    let source = format!(
        "alignas(64) const unsigned char {name}[] = {{\n#embed \"{file}\"\n}};\n\
         const __SIZE_TYPE__ {name}_size = sizeof {name};\n"
    );
    let mut clang = dir.host_clang();
    clang.args(["-std=c23", "-fPIC", "-c"]);
    dir.produce(clang.arg(dir.write("c", source)?))
}
