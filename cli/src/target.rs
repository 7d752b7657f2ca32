//! Opens the store or the stack that a command works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use farebox_notifications::Sender;
use farebox_operations::{Farebox, Outbox};
use farebox_platform::clock::{Clock, SystemClock};
use farebox_platform::settings::Policy;
use farebox_platform::{Actor, Platform};
use farebox_senders::{LocalSender, SMTP_URL_VARIABLE};
use farebox_sqlite::{FILE_NAME, SqliteStore};

use crate::commands::notifications;
use crate::output::note;
use crate::remedy;

/// Which store a command works on.
#[derive(clap::Args)]
pub struct Target {
    /// The folder of the local store [default: farebox-data]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    data: Option<PathBuf>,
    /// Work on this deployment, with the usual AWS credentials
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global options")]
    stack: Option<String>,
    /// Who gives the command, for the history
    #[arg(
        long,
        global = true,
        value_name = "NAME",
        env = "USER",
        hide_env_values = true,
        help_heading = "Global options"
    )]
    author: Option<String>,
}

impl Target {
    /// Makes the local store if there is none.
    pub async fn create(&self) -> Result<Farebox> {
        let actor = self.actor()?;
        match &self.stack {
            Some(name) => Ok(stack(name).await?.acting_as(actor)),
            None => Ok(local(SqliteStore::open(self.folder())?, actor)),
        }
    }

    pub fn actor(&self) -> Result<Actor> {
        match self.author.as_deref() {
            None | Some("") => Ok(Actor::new("operator")?),
            Some(name) => Ok(Actor::new(name)?),
        }
    }

    /// Where the demo lives: in a folder of its own, unless one is given.
    pub fn for_demo(&self) -> Result<Target> {
        anyhow::ensure!(!self.is_stack(), "the demo makes a local store: leave out --stack");
        let folder = self.data.clone().unwrap_or_else(|| "farebox-demo".into());
        Ok(Target { data: Some(folder), stack: None, author: self.author.clone() })
    }

    /// Makes a local store that works with this clock and sender, and prints no warnings.
    pub fn create_new(&self, clock: Arc<dyn Clock>, sender: Arc<dyn Sender>) -> Result<Farebox> {
        let store = Arc::new(SqliteStore::open(self.folder())?);
        let platform = Platform::new(store.clone(), clock, Policy::Local).acting_as(self.actor()?);
        Ok(Farebox::new(platform, Outbox::Log(store)).with_sender(sender, |_| {}))
    }

    /// Leaves no trace if there is no local store, and then works on an empty one.
    pub async fn peek(&self) -> Result<Farebox> {
        if self.exists() { self.create().await } else { Ok(local(SqliteStore::temporary()?, self.actor()?)) }
    }

    /// Like [`Target::peek`], for a command whose empty answer could hide a mistyped folder.
    pub async fn open(&self) -> Result<Farebox> {
        if !self.exists() {
            note(format_args!("There is no store in {} yet.", self.folder().display()));
        }
        self.peek().await
    }

    /// For a command whose success on a mistyped folder would mislead a script.
    pub async fn existing(&self) -> Result<Farebox> {
        anyhow::ensure!(self.exists(), "there is no store in {}", self.folder().display());
        self.create().await
    }

    /// For reading a whole store. A local one stands still meanwhile, with every consumer caught up if that can be done.
    pub async fn snapshot(&self) -> Result<Farebox> {
        let farebox = self.existing().await?;
        let is_writable = self.is_stack() || !SqliteStore::open(self.folder())?.is_read_only();
        if is_writable && let Err(behind) = farebox.catch_up().await {
            note(format_args!("note: {}", remedy::explain(&behind, Some(behind.code()), &self.command())));
        }
        if self.is_stack() { Ok(farebox) } else { Ok(local(SqliteStore::snapshot(self.folder())?, self.actor()?)) }
    }

    /// clap would miss this conflict where the two stand on either side of the command.
    pub fn is_ambiguous(&self) -> bool {
        self.data.is_some() && self.stack.is_some()
    }

    pub fn is_stack(&self) -> bool {
        self.stack.is_some()
    }

    /// The command that reaches the same store, for hints.
    pub fn command(&self) -> String {
        match (&self.stack, &self.data) {
            (Some(name), _) => format!("farebox --stack {name}"),
            (None, Some(folder)) => format!("farebox --data {}", folder.display()),
            (None, None) => "farebox".into(),
        }
    }

    /// Such as `stack prod`.
    pub fn label(&self) -> String {
        self.stack.as_ref().map_or_else(|| self.folder().display().to_string(), |name| format!("stack {name}"))
    }

    fn folder(&self) -> &Path {
        self.data.as_deref().unwrap_or(Path::new("farebox-data"))
    }

    pub fn exists(&self) -> bool {
        // A folder that cannot be looked into is opened, so that the cause is reported.
        self.is_stack() || self.folder().join(FILE_NAME).try_exists().unwrap_or(true)
    }
}

fn local(store: SqliteStore, actor: Actor) -> Farebox {
    let store = Arc::new(store);
    let platform = Platform::new(store.clone(), Arc::new(SystemClock), Policy::Local).acting_as(actor);
    Farebox::new(platform, Outbox::Log(store))
        .with_sender(Arc::new(LocalSender { smtp_url: std::env::var(SMTP_URL_VARIABLE).ok() }), notifications::warn)
}

#[cfg(feature = "aws")]
async fn stack(name: &str) -> Result<Farebox> {
    let stack = farebox_aws::Stack::connect(name).await?;
    let policy = Policy::Stack { use_builtin_tariff: stack.uses_builtin_tariff().await? };
    Ok(Farebox::new(Platform::new(stack.store(), Arc::new(SystemClock), policy), Outbox::Bus(stack.bus())))
}

#[cfg(not(feature = "aws"))]
async fn stack(_name: &str) -> Result<Farebox> {
    anyhow::bail!("this farebox was built without AWS: build it with `--features aws` to use --stack")
}
