//! The input log: a match as lines of text, which a game in any language can write.
//!
//! It has the inputs and the game's own checksums, and no states. `docs/input-log.md` gives the
//! format. A [`Reader`](super::Reader) presents it as a recording with one chunk and no keyframes.

use super::limits::MAX_INPUT_BYTES;
use super::ticks::Ticks;
use super::{Header, Options, ReadError};
use retick_core::text::{self, printable};
use retick_core::{Setup, Tick, Value};
use std::ops::RangeInclusive;

/// How the name of an input log ends.
pub const LOG_EXTENSION: &str = "rtlog";

/// An input log is read whole. This holds some ten hours of two players at 60 Hz.
pub(super) const MAX_LOG_BYTES: usize = 64 << 20;

const SIGNATURE: &str = "retick-log";
const VERSION: &str = "1";
/// As much of the signature as a file's first bytes show in any encoding.
const SIGNATURE_START: &str = "retick-l";
const KEYS: [&str; 6] = ["game", "rules", "players", "tick_rate", "seed", "checksum"];
const MAX_PLAYERS: u64 = 32;
/// How much of a bad word a message quotes.
const MAX_QUOTED_CHARS: usize = 80;

/// Whether a file that starts with these bytes means to be an input log.
pub(super) fn begins_with(start: &[u8]) -> bool {
    text::decode(start).trim_start().starts_with(SIGNATURE_START)
}

pub(super) struct InputLog {
    pub header: Header,
    pub ticks: Ticks,
    pub ends: LogEnds,
}

/// What stands before the first step of a log, and after its last.
#[derive(Debug)]
pub(super) struct LogEnds {
    pub first_checksum: u64,
    fault: Option<Fault>,
}

#[derive(Debug)]
enum Fault {
    Cut { at_byte: u64 },
    Line(BadLine),
}

#[derive(Clone, Debug)]
struct BadLine {
    number: usize,
    cause: String,
}

impl BadLine {
    fn into_error(self, whole_to: Option<Tick>) -> ReadError {
        ReadError::BadLine { line: self.number, cause: self.cause, whole_to }
    }
}

impl LogEnds {
    /// Why the log goes no further than `last`, unless it is whole.
    pub fn fault(&self, last: Tick) -> Option<ReadError> {
        let whole_to = Some(last);
        Some(match self.fault.as_ref()? {
            &Fault::Cut { at_byte } => ReadError::Cut { at_byte, whole_to },
            Fault::Line(line) => line.clone().into_error(whole_to),
        })
    }
}

impl InputLog {
    /// A fault after the header is no error yet, since the ticks before it are of use.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        let text = text::with_unix_line_ends(&text::decode(bytes));
        let at_byte = bytes.len() as u64;
        let mut lines = lines(&text).peekable();
        let first = lines.next().ok_or(ReadError::Cut { at_byte, whole_to: None })?;
        check_version(first).map_err(|line| line.into_error(None))?;

        let mut keys = Keys::default();
        while let Some(line) = lines.next_if(Line::is_of_header) {
            keys.add(line).map_err(|line| line.into_error(None))?;
        }
        let (header, first_checksum) = match (keys.header(first), lines.peek()) {
            (Ok(both), _) => both,
            (Err(_), None) if !keys.is_complete() => {
                return Err(ReadError::Cut { at_byte, whole_to: None });
            }
            (Err(line), _) => return Err(line.into_error(None)),
        };

        let mut steps = Steps { players: header.players.into(), ..Steps::default() };
        let fault = match steps.read(lines) {
            Ok(true) => None,
            Ok(false) => Some(Fault::Cut { at_byte }),
            Err(line) => Some(Fault::Line(line)),
        };
        Ok(InputLog { header, ticks: steps.ticks, ends: LogEnds { first_checksum, fault } })
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

/// The lines that say something. A crash may have cut the last in two, and its checksum with it.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let numbered = (1..).zip(text.split_inclusive('\n'));
    let whole = numbered.filter(|(_, line)| line.ends_with('\n') || line.trim() == "end");
    let lines = whole.map(|(number, line)| Line { number, text: line.trim() });
    lines.filter(|line| !line.text.is_empty() && !line.text.starts_with('#'))
}

impl<'a> Line<'a> {
    fn is_of_header(&self) -> bool {
        self.text != "end" && !self.text.starts_with(|first: char| first.is_ascii_digit())
    }

    /// The first word, and the line without it.
    fn split(self) -> (&'a str, Line<'a>) {
        let (word, rest) = self.text.split_once(char::is_whitespace).unwrap_or((self.text, ""));
        (word, Line { text: rest.trim_start(), ..self })
    }

    fn bad(self, cause: impl Into<String>) -> BadLine {
        BadLine { number: self.number, cause: cause.into() }
    }

    fn decimal(self, range: RangeInclusive<u64>) -> Result<u64, BadLine> {
        self.text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let (least, most) = range.into_inner();
            self.bad(format!("{} is not a whole number from {least} to {most}", quoted(self.text)))
        })
    }

    fn checksum(self, word: &str) -> Result<u64, BadLine> {
        let digits = word.strip_prefix("0x").unwrap_or(word);
        u64::from_str_radix(digits, 16).map_err(|_| {
            self.bad(format!("the checksum {} is not 1 to 16 hexadecimal digits", quoted(word)))
        })
    }

    fn input(self, word: &str) -> Result<Vec<u8>, BadLine> {
        let digits: Option<Vec<u32>> = word.chars().map(|digit| digit.to_digit(16)).collect();
        match digits.filter(|it| it.len().is_multiple_of(2) && it.len() <= 2 * MAX_INPUT_BYTES) {
            Some(digits) => Ok(digits.chunks(2).map(|it| (it[0] * 16 + it[1]) as u8).collect()),
            None => Err(self.bad(format!(
                "the input {} is not 1 to {MAX_INPUT_BYTES} bytes of two hexadecimal digits each",
                quoted(word)
            ))),
        }
    }
}

fn quoted(word: &str) -> String {
    format!("`{}`", printable(&String::from_iter(word.chars().take(MAX_QUOTED_CHARS))))
}

fn check_version(first: Line<'_>) -> Result<(), BadLine> {
    match first.split() {
        (SIGNATURE, version) if version.text == VERSION => Ok(()),
        _ => Err(first.bad(format!(
            "it starts with {}, and this build reads `{SIGNATURE} {VERSION}`",
            quoted(first.text)
        ))),
    }
}

/// The value of each of the [`KEYS`].
#[derive(Default)]
struct Keys<'a>([Option<Line<'a>>; KEYS.len()]);

impl<'a> Keys<'a> {
    fn add(&mut self, line: Line<'a>) -> Result<(), BadLine> {
        let (key, value) = line.split();
        let Some(place) = KEYS.iter().position(|known| *known == key) else {
            return Err(line.bad(format!(
                "{} is none of the keys {}",
                quoted(key),
                KEYS.join(", ")
            )));
        };
        match self.0[place].replace(value) {
            Some(earlier) => Err(line.bad(format!("line {} has `{key}` too", earlier.number))),
            None => Ok(()),
        }
    }

    fn is_complete(&self) -> bool {
        self.0.iter().all(Option::is_some)
    }

    /// The header, and the checksum of the state at tick 0.
    fn header(&self, first: Line<'_>) -> Result<(Header, u64), BadLine> {
        let [game, rules, players, tick_rate, seed, checksum] = std::array::from_fn(|place| {
            self.0[place].ok_or_else(|| first.bad(format!("the header lacks `{}`", KEYS[place])))
        });
        let game = game?.text.to_owned();
        let rules = rules?.decimal(0..=u32::MAX.into())? as u32;
        let players = players?.decimal(1..=MAX_PLAYERS)? as u8;
        let tick_rate = tick_rate?.decimal(1..=u32::MAX.into())? as u32;
        let setup = Setup::new(players, tick_rate, seed?.decimal(0..=u64::MAX)?, ());
        let mut header = Header::new((game, rules), &setup, Value::Nothing, &Options::default());
        header.is_log = true;
        let checksum = checksum?;
        Ok((header, checksum.checksum(checksum.text)?))
    }
}

#[derive(Default)]
struct Steps {
    players: usize,
    /// The first input sets it.
    input_size: Option<usize>,
    ticks: Ticks,
}

impl Steps {
    /// Returns whether the lines have their `end`.
    fn read<'a>(&mut self, mut lines: impl Iterator<Item = Line<'a>>) -> Result<bool, BadLine> {
        while let Some(line) = lines.next() {
            if line.text == "end" {
                let more = lines.next().map(|line| line.bad("the log goes on after `end`"));
                return more.map_or(Ok(true), Err);
            }
            self.add(line)?;
        }
        Ok(false)
    }

    fn add(&mut self, line: Line<'_>) -> Result<(), BadLine> {
        let players = self.players;
        let count = line.text.split_whitespace().count();
        if count != players + 2 {
            return Err(line.bad(format!(
                "a line needs the tick, {players} inputs and a checksum, and this has {count} words"
            )));
        }
        let words = Vec::from_iter(line.text.split_whitespace());
        let due = self.ticks.checksums.len();
        if words[0].parse() != Ok(due) {
            return Err(line.bad(format!(
                "tick {due} is due, not {}. A log has each confirmed tick once, in order",
                quoted(words[0])
            )));
        }
        let mut inputs = Vec::new();
        for word in &words[1..=players] {
            inputs.push(if *word == "-" { None } else { Some(self.input(line, word)?) });
        }
        let checksum = line.checksum(words[players + 1])?;
        let size = self.input_size.ok_or_else(|| line.bad("the match starts with no player"))?;

        let mut disconnected = 0;
        for (player, input) in inputs.into_iter().enumerate() {
            disconnected |= u32::from(input.is_none()) << player;
            self.ticks.inputs.push_bytes(&input.unwrap_or_else(|| vec![0; size]));
        }
        self.ticks.disconnected.push(disconnected);
        self.ticks.checksums.push(checksum);
        Ok(())
    }

    fn input(&mut self, line: Line<'_>, word: &str) -> Result<Vec<u8>, BadLine> {
        let input = line.input(word)?;
        let size = *self.input_size.get_or_insert(input.len());
        if input.len() != size {
            let digits = 2 * size;
            let cause = format!("the first input has {digits} digits, unlike {}", quoted(word));
            return Err(line.bad(cause));
        }
        Ok(input)
    }
}
