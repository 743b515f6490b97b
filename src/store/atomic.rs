//! Writes a file so that a reader sees all of the old content or all of the new.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Creates missing folders. A file that is replaced keeps its permissions, and a link stays a link.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    write_atomically_by(path.as_ref(), |file| file.write_all(bytes.as_ref()))
}

/// The same, for content that is too big to be held whole.
pub fn write_atomically_by(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    replace(path, write).map_err(super::cannot("write", path))
}

/// Creates missing folders. Returns false if the file was there already.
pub fn create_unless_there(path: &Path, text: &str) -> io::Result<bool> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .map_err(super::cannot("write", path))?;
    match fs::File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        written => written.map(|()| true).map_err(super::cannot("write", path)),
    }
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    // Opened by us, because tempfile's own files are for their owner alone.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    let mut buffered = io::BufWriter::new(draft.as_file_mut());
    write(&mut buffered)?;
    buffered.into_inner()?;
    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft
        .persist(&path)
        .map(drop)
        .map_err(|failure| failure.error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_leaves_one_file_with_the_usual_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let (plain, path) = (folder.path().join("plain"), folder.path().join("new/file"));
        fs::write(&plain, "").unwrap();
        write_atomically(&path, "first").unwrap();
        write_atomically(&path, "second").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "second");
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
        assert_eq!(
            fs::metadata(path).unwrap().permissions(),
            fs::metadata(plain).unwrap().permissions()
        );
    }
}
