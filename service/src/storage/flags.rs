//! The flags that choose the write-ahead log: `--data`, `--log` or neither.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::BoolishValueParser;

use super::disk::DiskLog;
use super::log::Log;
use super::valkey::ValkeyLog;
use super::valkey::pool::ConnectionPool;
use crate::config::{size, time};

#[derive(Args)]
#[command(next_help_heading = "Storage")]
pub struct StorageFlags {
    /// Keep worlds and every write to them in this folder
    #[arg(long, env = "VOXNAV_DATA", value_name = "DIR", conflicts_with = "log")]
    data: Option<PathBuf>,
    /// Be a replica: share worlds with the others through Valkey or Redis, at redis://[USER:PASSWORD@]HOST[:PORT][/DB]
    #[arg(long, env = "VOXNAV_LOG", value_name = "URL", hide_env_values = true, value_parser = not_a_level)]
    log: Option<String>,
    /// A file that holds the password of --log
    #[arg(long, env = "VOXNAV_LOG_PASSWORD_FILE", value_name = "FILE", requires = "log")]
    log_password_file: Option<PathBuf>,
    /// The start of every key of --log, so that deployments can share a server
    #[arg(long, env = "VOXNAV_LOG_PREFIX", value_name = "TEXT", default_value = "voxnav")]
    log_prefix: String,
    /// How long the server of --log may take to connect or answer
    #[arg(long, env = "VOXNAV_LOG_TIMEOUT", value_name = "TIME", default_value = "3s", value_parser = time)]
    log_timeout: Duration,
    /// If a --world file is not the one that --log knows, put this one in its place under a new epoch
    #[arg(long, env = "VOXNAV_ADOPT_FILES", value_parser = BoolishValueParser::new())]
    pub adopt_files: bool,
    /// Write a checkpoint once the writes since the last outweigh both this and that checkpoint
    #[arg(long, env = "VOXNAV_CHECKPOINT_AFTER", value_name = "SIZE", default_value = "4MiB", value_parser = size)]
    pub checkpoint_after: usize,
}

/// Catches `--log debug`. Any other text is checked later, by code whose errors do not repeat a password.
fn not_a_level(text: &str) -> Result<String, &'static str> {
    let levels = ["off", "error", "warn", "warning", "info", "debug", "trace", "verbose"];
    match levels.iter().any(|level| level.eq_ignore_ascii_case(text.trim())) {
        true => Err("this is the URL of a log that replicas share; for how much is logged, give --log-level"),
        false => Ok(text.into()),
    }
}

impl StorageFlags {
    pub fn open(&self) -> Result<Option<Box<dyn Log>>, String> {
        Ok(match (&self.data, &self.log) {
            (Some(folder), _) => {
                let disk =
                    DiskLog::open(folder).map_err(|error| format!("--data {}: {error}", folder.display()))?;
                Some(Box::new(disk))
            }
            (None, Some(url)) => {
                let pool = ConnectionPool::new(url, self.log_password_file.as_deref(), self.log_timeout)?;
                Some(Box::new(ValkeyLog::new(pool, &self.log_prefix)))
            }
            (None, None) => None,
        })
    }
}
