//! Links a shared library that already exists.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::version::{MILLRACE_ABI_VERSION, MILLRACE_VERSION};
use crate::{LinkFolder, Result};

const FILE: &str = "libmillrace.so";

pub fn ask_pkg_config() -> Result<PathBuf> {
    let package = pkg_config::Config::new()
        .atleast_version(MILLRACE_VERSION)
        .cargo_metadata(false)
        .probe("millrace")
        .map_err(|error| match error {
            pkg_config::Error::Command { .. } => "could not be run".to_owned(),
            _ => format!("knows no millrace {MILLRACE_VERSION} or later"),
        })?;
    // These are plain paths, while the variable `libdir` comes escaped for a shell.
    let folder = package.link_paths.first();
    Ok(folder.ok_or("gives no folder for millrace")?.join(FILE))
}

pub fn link(library: &Path, folder: &LinkFolder) -> Result<()> {
    let shown = library.display();
    if library.is_relative() {
        return Err(format!("{shown} is a relative path"));
    }
    if !library.is_file() {
        return Err(format!("there is no file {shown}"));
    }
    println!("cargo::rerun-if-changed={shown}");
    if env::var_os("HOST") == env::var_os("TARGET") {
        check_version(library)?;
    }

    folder.add(library, FILE)?;
    let home = library.parent().unwrap_or(library);
    // The loader asks for the soname, which may be a versioned one.
    for entry in fs::read_dir(home).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(&format!("{FILE}.")) {
            folder.add(&entry.path(), &name)?;
        }
    }
    println!("cargo::rustc-link-lib=dylib=millrace");
    println!("cargo::metadata=lib_dir={}", home.display());
    Ok(())
}

/// Without this, an old library would show as undefined symbols when the application is linked.
fn check_version(path: &Path) -> Result<()> {
    let shown = path.display();
    // SAFETY: whoever builds the crate named this file as Millrace, which does nothing on loading,
    // and whose millrace_abi_version has had this signature in every release.
    let found = unsafe {
        let library = libloading::Library::new(path).map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            format!("{shown} does not load ({cause})")
        })?;
        let function = library.get::<unsafe extern "C" fn() -> i32>("millrace_abi_version");
        function.map_err(|_| format!("{shown} is not Millrace"))?()
    };
    if found < MILLRACE_ABI_VERSION {
        return Err(format!(
            "{shown} is too old: it has ABI version {found}, and this crate needs \
             {MILLRACE_ABI_VERSION}"
        ));
    }
    Ok(())
}
