//! Writes one walk's pictures and mails into the run's folder.

use std::path::{Path, PathBuf};

use super::Stop;

pub struct Album {
    run_folder: PathBuf,
    name: String,
    count: usize,
}

impl Album {
    pub fn new(run_folder: &Path, name: &str) -> Self {
        Self {
            run_folder: run_folder.to_owned(),
            name: format!("tests/{name}"),
            count: 0,
        }
    }

    /// Gives the new file's path from the run's folder. Evidence that cannot be kept stops the test.
    pub fn keep(&mut self, file_name: &str, bytes: &[u8]) -> Result<String, Stop> {
        let folder = self.run_folder.join(&self.name);
        let made = if self.count == 0 {
            std::fs::create_dir_all(&folder)
        } else {
            Ok(())
        };
        self.count += 1;
        let file_name = format!("{:03}-{file_name}", self.count);
        let path = folder.join(&file_name);
        made.and_then(|()| std::fs::write(&path, bytes))
            .map_err(|error| {
                Stop::CouldNotRun(format!("{} cannot be written: {error}", path.display()))
            })?;
        Ok(format!("{}/{file_name}", self.name))
    }
}
