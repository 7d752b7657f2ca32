//! An SMTP server that a test can take down, make refuse, or stop at any step.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Greeting,
    From,
    To,
    /// The server has the whole message.
    End,
}

#[derive(Clone, Copy)]
pub enum Act {
    Say(&'static str),
    HangUp,
    /// Says nothing until the client goes away.
    Hold,
}

#[derive(Default)]
struct State {
    act: Option<(Step, Act)>,
    taken: Vec<String>,
}

pub struct MailServer {
    pub url: String,
    state: Arc<Mutex<State>>,
    holding: Receiver<()>,
}

impl MailServer {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("smtp://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let (held, holding) = channel();
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                let held = held.clone();
                std::thread::spawn(move || serve(&stream, &state, &held));
            }
        });
        Self { url, state, holding }
    }

    /// With `None`, it works as usual.
    pub fn set(&self, act: Option<(Step, Act)>) {
        self.state.lock().unwrap().act = act;
    }

    pub fn wait_until_holding(&self) {
        self.holding.recv_timeout(Duration::from_secs(120)).unwrap();
    }

    pub fn taken(&self) -> Vec<String> {
        self.state.lock().unwrap().taken.clone()
    }
}

fn serve(mut stream: &TcpStream, state: &Mutex<State>, held: &Sender<()>) -> io::Result<()> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    let mut step = Some(Step::Greeting);
    let mut usual = "220 ready";
    let mut message = None;
    loop {
        let act = state.lock().unwrap().act.filter(|(at, _)| Some(*at) == step).map(|(_, act)| act);
        if !matches!(act, Some(Act::Say(_))) {
            state.lock().unwrap().taken.extend(message.take());
        }
        match act.unwrap_or(Act::Say(usual)) {
            Act::Say(reply) => stream.write_all(format!("{reply}\r\n").as_bytes())?,
            Act::HangUp => return Ok(()),
            Act::Hold => _ = held.send(()),
        }
        if usual.starts_with("354") {
            message = Some(lines.by_ref().take_while(|line| line != ".").collect::<Vec<_>>().join("\n"));
            step = Some(Step::End);
            usual = "250 taken";
            continue;
        }
        message = None;
        let Some(line) = lines.next() else { return Ok(()) };
        let Some(verb) = line.get(..4) else { return Ok(()) };
        step = match verb {
            "MAIL" => Some(Step::From),
            "RCPT" => Some(Step::To),
            _ => None,
        };
        usual = if verb == "DATA" { "354 go on" } else { "250 ok" };
    }
}
