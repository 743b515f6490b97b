//! Downloads Chrome for Testing's headless shell into the user's cache folder.
//!
//! A build is unpacked and tried aside, then renamed into place, and only then named in the `current` file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;

pub const DOWNLOAD_INDEX: &str = "https://googlechromelabs.github.io/chrome-for-testing/last-known-good-versions-with-downloads.json";

const SHELL: &str = "chrome-headless-shell";
const CURRENT: &str = "current";
const INDEX_BYTES: u64 = 4 << 20;
const ARCHIVE_BYTES: u64 = 1 << 30;
const UNPACKED_BYTES: u64 = 2 << 30;
const ENTRIES: usize = 10_000;
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error(
        "Chrome for Testing has no headless shell for {0}; install Chromium with your package manager"
    )]
    Unsupported(String),
    #[error("there is no home folder to install into; set XDG_CACHE_HOME")]
    NoHome,
    #[error("the download failed: {0}; check the network, or name a mirror with --from")]
    Download(String),
    #[error(
        "that address gave no list of Chrome for Testing downloads; give --from such a list, or a .zip"
    )]
    BadIndex,
    #[error("the archive was refused, and nothing was installed: {0}")]
    BadArchive(String),
    #[error(
        "the downloaded browser does not start, and was not installed: {0}; add what it lacks, or install Chromium with your package manager"
    )]
    DoesNotStart(String),
    #[error("the browser cannot be written to the cache folder: {0}; XDG_CACHE_HOME names another")]
    Disk(#[from] io::Error),
}

type Result<T> = std::result::Result<T, InstallError>;

/// The program that was last installed, if it is still there.
pub fn installed() -> Option<PathBuf> {
    let home = home()?;
    let build = fs::read_to_string(home.join(CURRENT)).ok()?;
    program_in(&home.join(build.trim()))
}

/// `from` is a list of downloads, or one archive. Gives the program's path.
pub async fn install(from: &Url, downloading: impl FnOnce()) -> Result<PathBuf> {
    let home = home().ok_or(InstallError::NoHome)?;
    fs::create_dir_all(&home)?;
    let staging = tempfile::tempdir_in(&home)?;
    let (version, address) = if from.path().to_lowercase().ends_with(".zip") {
        (None, from.clone())
    } else {
        let platform = platform(std::env::consts::OS, std::env::consts::ARCH)?;
        let mut index = Vec::new();
        download(from, INDEX_BYTES, &mut index).await?;
        let (version, address) = stable_build(&index, from, platform)?;
        (Some(version), address)
    };
    let build = match version {
        Some(version) if program_in(&home.join(&version)).is_some() => version,
        version => {
            downloading();
            let mut archive = tempfile::tempfile_in(&home)?;
            let digest = download(&address, ARCHIVE_BYTES, &mut archive).await?;
            let build = version.unwrap_or(digest);
            let unpacked = staging.path().join("build");
            unpack(archive, &unpacked, UNPACKED_BYTES)?;
            try_out(&program_in(&unpacked).ok_or_else(no_program)?).await?;
            move_into_place(&unpacked, &home.join(&build))?;
            build
        }
    };
    let pointer = staging.path().join(CURRENT);
    fs::write(&pointer, &build)?;
    fs::rename(pointer, home.join(CURRENT))?;
    program_in(&home.join(build)).ok_or_else(no_program)
}

fn home() -> Option<PathBuf> {
    let folder = |name| Some(PathBuf::from(std::env::var_os(name)?)).filter(|it| it.is_absolute());
    let cache = folder("XDG_CACHE_HOME").or_else(|| match std::env::consts::OS {
        "windows" => folder("LOCALAPPDATA"),
        "macos" => Some(std::env::home_dir()?.join("Library/Caches")),
        _ => Some(std::env::home_dir()?.join(".cache")),
    })?;
    Some(cache.join("proofwalk").join("browser"))
}

/// Archives keep everything in one folder, named after the platform.
fn program_in(build: &Path) -> Option<PathBuf> {
    let name = format!("{SHELL}{}", std::env::consts::EXE_SUFFIX);
    let folders = fs::read_dir(build).ok()?.flatten();
    folders
        .map(|folder| folder.path().join(&name))
        .find(|program| program.is_file())
}

fn no_program() -> InstallError {
    InstallError::BadArchive(format!("it has no folder that holds {SHELL}"))
}

fn platform(os: &str, processor: &str) -> Result<&'static str> {
    match (os, processor) {
        ("linux", "x86_64") => Ok("linux64"),
        ("linux", "aarch64") => Ok("linux-arm64"),
        ("macos", "aarch64") => Ok("mac-arm64"),
        ("macos", "x86_64") => Ok("mac-x64"),
        // Windows on Arm runs x64 programs.
        ("windows", "x86_64" | "aarch64") => Ok("win64"),
        ("windows", "x86") => Ok("win32"),
        _ => Err(InstallError::Unsupported(format!("{os} on {processor}"))),
    }
}

fn stable_build(index: &[u8], from: &Url, platform: &str) -> Result<(String, Url)> {
    let index: Value = serde_json::from_slice(index).map_err(|_| InstallError::BadIndex)?;
    let stable = &index["channels"]["Stable"];
    // It becomes a folder's name.
    let is_version = |text: &&str| text.split('.').all(|part| part.parse::<u32>().is_ok());
    let version = stable["version"].as_str().filter(is_version);
    let builds = stable["downloads"][SHELL].as_array();
    let (version, builds) = version.zip(builds).ok_or(InstallError::BadIndex)?;
    let build = builds
        .iter()
        .find(|build| build["platform"] == platform)
        .ok_or_else(|| InstallError::Unsupported(platform.into()))?;
    let address = build["url"].as_str().and_then(|url| from.join(url).ok());
    let address = address.filter(|url| ["https", from.scheme()].contains(&url.scheme()));
    Ok((version.into(), address.ok_or(InstallError::BadIndex)?))
}

/// Gives a short digest of what came.
async fn download(address: &Url, limit: u64, into: &mut impl Write) -> Result<String> {
    // A mirror's address may hold a password.
    let failed = |error: reqwest::Error| {
        InstallError::Download(format!("{:#}", anyhow::Error::from(error.without_url())))
    };
    let mut client = reqwest::Client::builder()
        .https_only(address.scheme() == "https")
        .connect_timeout(PATIENCE)
        .read_timeout(PATIENCE);
    if matches!(
        address.host_str(),
        Some("localhost" | "127.0.0.1" | "[::1]")
    ) {
        client = client.no_proxy();
    }
    let request = client.build().map_err(failed)?.get(address.clone());
    let response = request.send().await.and_then(|it| it.error_for_status());
    let mut response = response.map_err(failed)?;
    let (mut digest, mut size) = (Sha256::new(), 0);
    while let Some(piece) = response.chunk().await.map_err(failed)? {
        size += piece.len() as u64;
        if size > limit {
            let cause = format!("it is larger than {} MiB", limit >> 20);
            return Err(InstallError::Download(cause));
        }
        digest.update(&piece);
        into.write_all(&piece)?;
    }
    Ok(hex::encode(&digest.finalize()[..8]))
}

/// Makes only plain files and folders, all inside `folder`, of at most `room` bytes together.
fn unpack(archive: impl Read + io::Seek, folder: &Path, mut room: u64) -> Result<()> {
    let refused = |cause: &str| InstallError::BadArchive(cause.into());
    let damaged = |error: &dyn std::error::Error| refused(&format!("it is damaged ({error})"));
    let mut archive = zip::ZipArchive::new(archive).map_err(|error| damaged(&error))?;
    if archive.len() > ENTRIES {
        return Err(refused("it holds too many files"));
    }
    let mut buffer = vec![0; 64 << 10];
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        let name = entry.enclosed_name().filter(|_| !entry.is_symlink());
        let name = name.ok_or_else(|| refused("it holds a link, or a path that leads outside"))?;
        let path = folder.join(name);
        if entry.is_dir() {
            fs::create_dir_all(path)?;
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            0o644 | (entry.unix_mode().unwrap_or(0o111) & 0o111),
        );
        let mut file = options.write(true).create_new(true).open(path)?;
        while let size @ 1.. = entry.read(&mut buffer).map_err(|error| damaged(&error))? {
            let left = room.checked_sub(size as u64);
            room = left.ok_or_else(|| refused("it unpacks to far more than a browser"))?;
            file.write_all(&buffer[..size])?;
        }
    }
    Ok(())
}

/// A bare Linux often lacks libraries that it needs, and a broken build must not hide a browser that works.
async fn try_out(program: &Path) -> Result<()> {
    // Chromium has no --version there.
    if cfg!(windows) {
        return Ok(());
    }
    let mut command = tokio::process::Command::new(program);
    let output = command.arg("--version").kill_on_drop(true).output();
    let cause = match tokio::time::timeout(PATIENCE, output).await {
        Ok(Ok(output)) if output.status.success() => return Ok(()),
        Ok(Ok(output)) => match String::from_utf8_lossy(&output.stderr)
            .trim()
            .lines()
            .last()
        {
            Some(line) => line.replace(char::is_control, " "),
            None => output.status.to_string(),
        },
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it did not answer".into(),
    };
    Err(InstallError::DoesNotStart(cause))
}

fn move_into_place(unpacked: &Path, place: &Path) -> io::Result<()> {
    match fs::rename(unpacked, place) {
        // Another install of the same build came first.
        Err(_) if program_in(place).is_some() => Ok(()),
        // A cache cleaner has taken part of it.
        Err(_) if place.exists() => {
            fs::remove_dir_all(place).and_then(|()| fs::rename(unpacked, place))
        }
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_platform_is_named() {
        let refusal = platform("freebsd", "riscv64").unwrap_err().to_string();
        assert!(refusal.contains("freebsd on riscv64; install Chromium"));
    }

    #[test]
    fn unpacking_stops_at_its_limit() {
        let mut zip = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
        for name in ["one", "two"] {
            zip.start_file(name, zip::write::SimpleFileOptions::default())
                .unwrap();
            zip.write_all(&[0; 500]).unwrap();
        }
        let archive = zip.finish().unwrap();
        let with_room = |room| unpack(archive.clone(), tempfile::tempdir().unwrap().path(), room);
        assert!(with_room(1000).is_ok());
        assert!(matches!(with_room(999), Err(InstallError::BadArchive(_))));
    }
}
