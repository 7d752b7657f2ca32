//! The flow as SVG: producers on the left, messages in the middle, consumers on the right.

use maud::{Markup, html};

use crate::schema::Message;
use crate::spec::Spec;

const COLUMNS: [usize; 3] = [1, 360, 719];
const WIDTH: usize = 220;
const HEIGHT: usize = 28;
const PITCH: usize = 38;
const SENDERS: &str = "other teams";

struct Row<'a> {
    message: &'a Message,
    /// Its producers and its consumers.
    sides: [Vec<&'a str>; 2],
}

pub fn flow(spec: &Spec) -> Markup {
    let rows = rows(spec);
    let [producers, consumers] = [0, 1].map(|side| place(&rows, side));
    let lowest = producers.iter().chain(&consumers).map(|(_, y)| *y).fold(top(rows.len() - 1), usize::max);
    html! {
        svg viewBox={ "0 0 " (COLUMNS[2] + WIDTH + 1) " " (lowest + PITCH) } aria-label="The flow of events" {
            marker #arrow viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto" {
                polygon points="0,0 8,4 0,8" {}
            }
            @for (x, title) in COLUMNS.iter().zip(["Producer", "Message", "Consumer"]) {
                text.column x=(x + WIDTH / 2) y="14" { (title) }
            }
            @for (index, Row { message, sides: [from, to] }) in rows.iter().enumerate() {
                g.message {
                    @for (_, y) in producers.iter().filter(|(name, _)| from.contains(name)) { (arrow(0, *y, top(index))) }
                    @for (_, y) in consumers.iter().filter(|(name, _)| to.contains(name)) { (arrow(1, top(index), *y)) }
                    a href={ (message.name) ".html" } {
                        (node(1, top(index), &format!("{} v{}", message.name, message.major)))
                    }
                }
            }
            @for (column, services) in [(0, &producers), (2, &consumers)] {
                @for (name, y) in services {
                    @let link = if *name == SENDERS { None } else { Some(format!("#{name}")) };
                    g.service { a href=[link] { (node(column, *y, name)) } }
                }
            }
        }
    }
}

/// What comes from outside is first, and then each service's events.
fn rows(spec: &Spec) -> Vec<Row<'_>> {
    let events = spec.schemas.events.iter().map(|message| {
        let from = spec.producers(message).into_iter().map(|service| service.name.as_str());
        let to = spec.consumers(message).into_iter().map(|(service, _)| service.name.as_str());
        Row { message, sides: [from.collect(), to.collect()] }
    });
    let commands = spec.schemas.commands.iter().map(|message| {
        let to = spec.receiver(message).map(|service| service.name.as_str());
        Row { message, sides: [vec![SENDERS], to.into_iter().collect()] }
    });
    let mut rows: Vec<_> = events.chain(commands).collect();
    rows.sort_by_key(|row| (spec.has_twin(row.message), row.sides.clone()));
    rows
}

/// Each service of one side, level with the middle of its messages where there is room.
fn place<'a>(rows: &[Row<'a>], side: usize) -> Vec<(&'a str, usize)> {
    let middle = |name: &'a str| {
        let tops: Vec<_> = (0..rows.len()).filter(|row| rows[*row].sides[side].contains(&name)).map(top).collect();
        (name, tops.iter().sum::<usize>() / tops.len())
    };
    let mut placed: Vec<_> = rows.iter().flat_map(|row| row.sides[side].iter().copied()).map(middle).collect();
    placed.sort_by_key(|(name, y)| (*y, *name));
    placed.dedup();
    let mut free = 0;
    for (_, y) in &mut placed {
        *y = free.max(*y);
        free = *y + PITCH;
    }
    placed
}

fn top(row: usize) -> usize {
    HEIGHT + row * PITCH
}

fn node(column: usize, y: usize, label: &str) -> Markup {
    html! {
        rect x=(COLUMNS[column]) y=(y) width=(WIDTH) height=(HEIGHT) rx="6" {}
        text x=(COLUMNS[column] + WIDTH / 2) y=(y + HEIGHT / 2) { (label) }
    }
}

fn arrow(column: usize, from: usize, to: usize) -> Markup {
    let x1 = COLUMNS[column] + WIDTH;
    let x2 = COLUMNS[column + 1];
    let y1 = from + HEIGHT / 2;
    let y2 = to + HEIGHT / 2;
    let bend = (x1 + x2) / 2;
    html! { path d=(format!("M{x1} {y1} C{bend} {y1} {bend} {y2} {} {y2} H{x2}", x2 - 10)) marker-end="url(#arrow)" {} }
}
