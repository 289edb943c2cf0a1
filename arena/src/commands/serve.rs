//! `arena serve`.

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;
use tetris_common::bad_input;
use tetris_engine::manifest;
use tetris_server::{DEFAULT_ADDRESS, Options, Server};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::console::interrupt;
use crate::flags::{DbFlag, SlurmFlags, WorkerFlags};
use crate::scaffold::{self, Language};

/// Run a contest that entrants enter in a browser, with a live ladder and a sealed final
///
/// It prints its address, and the organiser's private link. `arena invite` makes the entrants' links.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena invite cup.yaml ann bo && arena serve cup.yaml")]
#[command(mut_arg("in_process", |flag| flag.hide(true)), mut_arg("print_script", |flag| flag.hide(true)))]
pub struct Args {
    /// The contest's manifest [default: a demonstration with a few builtins]
    manifest: Option<PathBuf>,

    /// The address and port to listen on
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS, value_parser = listen)]
    listen: SocketAddr,

    /// The site's address as entrants see it, such as https://cup.example.org [default: that of --listen]
    #[arg(long, value_parser = url)]
    url: Option<String>,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    workers: WorkerFlags,

    #[command(flatten)]
    cluster: SlurmFlags,
}

fn listen(text: &str) -> Result<SocketAddr, String> {
    let whole = if text.contains(':') {
        text.replace("localhost", "127.0.0.1")
    } else {
        format!("127.0.0.1:{text}")
    };
    whole.parse().map_err(|_| "give a port, or an address with one, such as 0.0.0.0:8080".into())
}

pub fn url(text: &str) -> Result<String, String> {
    let text = text.trim_end_matches('/');
    let is_host = |host: &str| {
        !host.is_empty()
            && host.chars().all(|sign| sign.is_ascii_alphanumeric() || ".-:[]".contains(sign))
    };
    let host =
        text.strip_prefix("https://").or(text.strip_prefix("http://")).filter(|host| is_host(host));
    host.map(|_| text.to_ascii_lowercase())
        .ok_or_else(|| "give an address without a path, such as https://cup.example.org".into())
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.workers.in_process || args.cluster.print_script {
        return Err(bad_input!(
            "the server takes neither --in-process nor --print-script; leave the flag out"
        ));
    }
    let targets: Targets = std::env::var("RUST_LOG")
        .unwrap_or_else(|_| "off".into())
        .parse()
        .map_err(|error| bad_input!("RUST_LOG: {error}"))?;
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(io::stderr))
        .with(targets)
        .init();
    let (loaded, slurm) =
        (manifest::load_contest(args.manifest.as_deref())?, args.cluster.options()?);
    let listener = TcpListener::bind(args.listen).map_err(|error| {
        bad_input!(
            "cannot listen on {}: {error}; choose another address with --listen",
            args.listen
        )
    })?;
    let mut own = listener.local_addr()?;
    if own.ip().is_unspecified() {
        own.set_ip([127, 0, 0, 1].into());
    }
    let address = args.url.unwrap_or_else(|| format!("http://{own}"));
    let rules = loaded.manifest.scenarios[0].rules();
    let starter = |language: &Language| {
        Some((format!("{language:?}").to_lowercase(), scaffold::contestant(*language, rules).ok()?))
    };
    let server = Server::start(Options {
        loaded,
        db: args.db.path,
        address: address.clone(),
        scheduler: args.workers.scheduler(),
        slurm,
        starters: Language::value_variants().iter().filter_map(starter).collect(),
        standings_json: |standings| {
            let mut bytes = Vec::new();
            crate::output::json::standings(&mut bytes, standings, false).map(|()| bytes)
        },
    })?;
    interrupt::install()?;
    writeln!(
        io::stdout(),
        "Serving at {address}\nThe organiser's private link: {}",
        server.organiser_link
    )?;
    server.run(listener)?;
    Ok(ExitCode::SUCCESS)
}
