//! Gives files to a page, through its chooser or by dropping them.

use std::path::{Path, PathBuf};

use tokio::time::Instant;

use super::Actions;
use super::pointer::{CLICKABLE, USABLE};
use crate::browser::{Patience, Press, Reach};
use crate::steps::Target;
use crate::walk::Stop;

impl Actions<'_> {
    pub async fn upload(&mut self, target: &Target, files: &[String]) -> Result<(), Stop> {
        let paths = files.iter().map(|file| self.path_of_upload(file));
        let paths = paths.collect::<Result<Vec<_>, _>>()?;
        let tab = self.page.tab()?;
        tab.forget_chooser();
        let element = self.press(target, CLICKABLE, Press::Click).await?;
        self.page.settle(Patience::Brief).await?;
        let mut chooser = tab.await_chooser(Instant::now()).await;
        if chooser.is_none() {
            if let Ok(Reach::Point(point)) = element.reach(USABLE).await
                && element.drop_files(point, &paths).await?
            {
                return Ok(());
            }
            chooser = tab.await_chooser(self.page.setup.deadline()).await;
        }
        match chooser {
            None => Err(self.unsuitable(target, "it opened no file chooser, and takes no drop")),
            Some(chooser) if paths.len() > 1 && !chooser.takes_several => {
                Err(self.unsuitable(target, "it takes only one file"))
            }
            Some(chooser) => Ok(tab.choose_files(chooser, &paths).await?),
        }
    }

    fn path_of_upload(&self, file: &str) -> Result<PathBuf, Stop> {
        let path = self
            .page
            .setup
            .test
            .file
            .parent()
            .unwrap_or(Path::new(""))
            .join(file.replace('\\', "/"));
        // The browser would send a missing file as an empty one.
        let found = path.canonicalize().ok().filter(|path| path.is_file());
        let path = found.ok_or_else(|| {
            Stop::Refused(format!(
                "there is no file {}; its path is counted from the test",
                path.display()
            ))
        })?;
        let homes = [
            Path::new("."),
            self.page.setup.test.file.parent().unwrap_or(Path::new(".")),
        ];
        if !homes
            .iter()
            .any(|home| home.canonicalize().is_ok_and(|home| path.starts_with(home)))
        {
            return Err(Stop::Refused(format!(
                "{file} lies outside the project; copy it in, beside the test"
            )));
        }
        Ok(path)
    }
}
