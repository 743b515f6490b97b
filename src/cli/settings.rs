//! The flags that every command shares, merged with the environment and the settings file.

use std::{env, fs, io};

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::config::{
    self, Given, Origin, SETTINGS, SETTINGS_FILE, Setting, Settings, SettingsError, Shape,
};
use crate::spec::decode;

/// The settings that were given as flags. Values are read later, so that clap never prints a secret.
#[derive(Clone, Debug, Default)]
pub struct SettingsArgs {
    flags: Vec<Given>,
}

impl SettingsArgs {
    /// Flags, then `PROOFWALK_*`, then `proofwalk.toml` in the working folder with the chosen environment first, then the defaults.
    pub fn resolve(&self) -> Result<Settings, SettingsError> {
        let file = match fs::read(SETTINGS_FILE) {
            Ok(bytes) => decode(&bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            Err(error) => return Err(SettingsError::Unreadable(error)),
        };
        self.merge(
            |name| env::var_os(name).map(|value| value.to_string_lossy().into_owned()),
            &file,
        )
    }

    fn merge(
        &self,
        variable: impl Fn(&str) -> Option<String>,
        file: &str,
    ) -> Result<Settings, SettingsError> {
        let mut layers = vec![
            self.flags.clone(),
            config::read_environment(variable),
            config::read_settings_file(file)?,
        ];
        let mut environments = config::read_environments(file)?;
        let chosen = layers
            .iter()
            .flatten()
            .find(|given| given.setting.name == "env");
        if let Some(name) = chosen
            .and_then(|given| given.values.first())
            .map(|name| name.trim().to_owned())
        {
            let section =
                environments
                    .remove(&name)
                    .ok_or_else(|| SettingsError::NoEnvironment {
                        name,
                        known: environments.into_keys().collect(),
                    })?;
            layers.insert(2, section);
        }
        Ok(Settings {
            catalog: config::read_catalog(file)?,
            ..config::merge(&layers.concat())?
        })
    }
}

fn flag(setting: &'static Setting) -> Arg {
    let help = match setting.default {
        Some(default) => format!("{} [default: {default}]", setting.help),
        None => setting.help.to_owned(),
    };
    let flag = Arg::new(setting.name)
        .long(setting.name)
        .help(help)
        .help_heading(setting.group);
    match setting.shape {
        Shape::Switch => flag.action(ArgAction::SetTrue).overrides_with(setting.name),
        Shape::One(value) => flag
            .value_name(value)
            .allow_negative_numbers(true)
            .overrides_with(setting.name),
        Shape::Many(value) => flag.value_name(value).action(ArgAction::Append),
    }
}

impl clap::Args for SettingsArgs {
    fn augment_args(command: Command) -> Command {
        command.args(SETTINGS.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SettingsArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |setting: &'static Setting| {
            let values = match setting.shape {
                Shape::Switch => matches
                    .get_flag(setting.name)
                    .then(|| vec!["true".to_owned()])?,
                _ => matches.get_many::<String>(setting.name)?.cloned().collect(),
            };
            Some(Given {
                setting,
                origin: Origin::Flag,
                values,
            })
        };
        Ok(Self {
            flags: SETTINGS.iter().filter_map(given).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.flags
            .splice(..0, Self::from_arg_matches(matches)?.flags);
        Ok(())
    }
}

#[cfg(test)]
mod tests;
