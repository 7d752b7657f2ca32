use std::net::Ipv4Addr;

use anyhow::{Context as _, Result, anyhow};
use farebox_web::{Server, Token, keep_schedule};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::Context;
use crate::output::{Log, note};
use crate::settings_file;

const TOKEN_VARIABLE: &str = "FAREBOX_TOKEN";

#[derive(clap::Args)]
#[command(after_help = "The bearer token is FAREBOX_TOKEN, or else a new one, which is printed.")]
pub struct Serve {
    /// The port on 127.0.0.1; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 8470)]
    port: u16,
}

impl Serve {
    pub async fn run(self, context: &Context) -> Result<()> {
        settings_file::refuse_unapplied(&context.target.peek().await?, &context.target).await?;
        self.serve(context).await
    }

    pub(super) async fn serve(self, Context { target, output }: &Context) -> Result<()> {
        // Not an option: other users of the machine can read a command line.
        let given = std::env::var_os(TOKEN_VARIABLE).map(|token| token.to_string_lossy().parse::<Token>());
        let given = given.transpose().map_err(|problem| anyhow!("{TOKEN_VARIABLE} {problem}"))?;
        let token = given.clone().map_or_else(Token::random, Ok)?;
        let listener = (TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).await)
            .with_context(|| format!("cannot listen on port {}; choose another with --port", self.port))?;
        let reader = target.create().await?;
        let writer = target.create().await?;
        _ = tracing_subscriber::fmt().with_writer(|| Log).with_max_level(tracing::Level::WARN).try_init();

        let (stop, mut stopped) = watch::channel(());
        let scheduler = if target.is_stack() { None } else { Some((target.create().await?, stopped.clone())) };
        let mut signals = Signals::listen()?;
        let url = format!("http://{}", listener.local_addr()?);
        let made = if given.is_none() { Some(token.reveal()) } else { None };
        // A browser sends no fragment, in the request or in a Referer.
        let console = format!("{url}/sign-in{}", made.map(|token| format!("#{token}")).unwrap_or_default());
        let words =
            format!("Console  {console}\nAPI      {url}/v1\nToken    {}", made.unwrap_or("as in FAREBOX_TOKEN"));
        output.result(&json!({"url": url, "token": made, "console": console}), words)?;

        let schedule = tokio::task::spawn_blocking(|| {
            scheduler.map(|(farebox, stopped)| Handle::current().block_on(keep_schedule(farebox, stopped)))
        });
        tokio::spawn(async move {
            signals.next().await;
            note("Finishing what is under way. Press Ctrl-C again to stop at once.");
            drop(stop);
            signals.next().await;
            std::process::exit(1);
        });
        let server = Server { reader, writer, token, label: target.label(), author: target.actor()?.name().into() };
        server.serve(listener, async move { _ = stopped.changed().await }).await?;
        schedule.await?;
        Ok(())
    }
}

/// Ctrl-C, and a service manager's request to stop.
#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn listen() -> Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn listen() -> Result<Self> {
        Ok(Self(tokio::signal::windows::ctrl_c()?))
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
