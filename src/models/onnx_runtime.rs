//! The ONNX Runtime library, out of Microsoft's npm package.

use std::{
    env::consts::{ARCH, OS},
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::read::GzDecoder;
use sha2::{Digest, Sha512};

use super::{cache, npm, progress};

const PACKAGE: &str = "onnxruntime-node";
/// Later releases drop Intel macOS, and 1.31 uploads telemetry by default.
const VERSION: &str = "1.23.2";
const INTEGRITY: &str =
    "sha512-OBTsG0W8ddBVOeVVVychpVBS87A9YV5sa2hJ6lc025T97Le+J4v++PwSC4XFs1C62SWyNdof0Mh4KvnZgtt4aw==";
const TARBALL_BYTES: u64 = 97_134_627;

/// This machine's folder in the package, our folder in the cache, and the library's place in that.
fn places() -> Result<(String, PathBuf, PathBuf), String> {
    let (platform, name) = platform().ok_or_else(|| {
        format!("Microsoft publishes no ONNX Runtime for {OS} on {ARCH}. Set `ner.runtime` to an installed library.")
    })?;
    let root = cache::own()?;
    // Machines of different kinds may share one home folder.
    let library = root.join(format!("onnxruntime-{VERSION}")).join(platform.replace('/', "-")).join(name);
    Ok((platform, root, library))
}

pub fn is_cached() -> bool {
    places().is_ok_and(|(.., library)| library.is_file())
}

pub fn library(show_progress: bool) -> Result<PathBuf, String> {
    let (platform, root, library) = places()?;
    let folder = library.parent().expect("it lies in the cache");
    if library.is_file() {
        return Ok(library);
    }
    if cache::is_offline() {
        return Err(format!(
            "ONNX Runtime is not in the cache at {}, and HF_HUB_OFFLINE forbids a download. `ner.runtime` can \
             name an installed library.",
            folder.display()
        ));
    }
    let _lock = cache::lock(&root)?;
    if !library.is_file() {
        // A fixed name, so that what a killed process left is cleared here.
        let staging = root.join("incomplete");
        fs::remove_dir_all(&staging).ok();
        let installed = install(&platform, &staging, folder, show_progress);
        fs::remove_dir_all(&staging).ok();
        installed?;
    }
    Ok(library)
}

/// This machine's folder in the package, and the library in it.
fn platform() -> Option<(String, String)> {
    let (os, library) = match OS {
        "linux" if !cfg!(target_env = "musl") => ("linux", "libonnxruntime.so.1".into()),
        "macos" => ("darwin", format!("libonnxruntime.{VERSION}.dylib")),
        "windows" => ("win32", "onnxruntime.dll".into()),
        _ => return None,
    };
    let arch = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        _ => return None,
    };
    Some((format!("{os}/{arch}"), library))
}

fn install(platform: &str, staging: &Path, folder: &Path, show_progress: bool) -> Result<(), String> {
    let unpacked = staging.join("unpacked");
    fs::create_dir_all(&unpacked).map_err(cache::unusable(staging))?;
    let bar = progress::bar(&format!("ONNX Runtime {VERSION}"), Some(TARBALL_BYTES), show_progress);
    let tarball = npm::pack(PACKAGE, VERSION, staging, &bar)?;
    bar.finish();
    if integrity(&tarball).map_err(cache::unusable(&tarball))? != INTEGRITY {
        return Err(format!(
            "{PACKAGE}@{VERSION} from your npm registry failed its integrity check, and was not kept. Check the \
             registry, or set `ner.runtime` to an installed library."
        ));
    }
    unpack(&tarball, platform, &unpacked).map_err(cache::unusable(&unpacked))?;
    // A folder that has lost its library would be in the way.
    fs::remove_dir_all(folder).ok();
    folder
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::rename(&unpacked, folder))
        .map_err(cache::unusable(folder))
}

fn integrity(tarball: &Path) -> io::Result<String> {
    let (mut file, mut hash, mut buffer) = (File::open(tarball)?, Sha512::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(format!("sha512-{}", BASE64_STANDARD.encode(hash.finalize()))),
            length => hash.update(&buffer[..length]),
        }
    }
}

fn unpack(tarball: &Path, platform: &str, folder: &Path) -> io::Result<()> {
    let source = Path::new("package/bin/napi-v6").join(platform);
    for entry in tar::Archive::new(GzDecoder::new(File::open(tarball)?)).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        let is_library = path.parent() == Some(&source) && path.extension().is_some_and(|ending| ending != "node");
        if let Some(name) = path.file_name().filter(|_| is_library) {
            let mut file = File::create(folder.join(name))?;
            io::copy(&mut entry, &mut file)?;
            file.sync_all()?;
        }
    }
    Ok(())
}
