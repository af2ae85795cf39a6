//! Splits a DBC file into its statements.
//!
//! can-dbc then reads each by itself. Given a whole file, it would refuse it for one odd comment, could name no line
//! in a warning, and would cut a long ID down to 16 bits, which may be another message's.

use acnet_text::Mistake;
use can_dbc::Dbc;

#[derive(Debug)]
pub(crate) struct Statement {
    pub(crate) line: usize,
    /// On one line, and without its `;`.
    pub(crate) text: String,
    /// A line that begins with a keyword stands inside its quotes. One of those may be a stray one.
    pub(crate) quotes_a_statement: bool,
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next().unwrap_or_default()
}

pub(crate) fn is_keyword(word: &str) -> bool {
    let is_like_one =
        word.ends_with('_') && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_like_one || matches!(word, "VERSION" | "FILTER")
}

impl Statement {
    pub(crate) fn keyword(&self) -> &str {
        first_word(&self.text)
    }

    /// The others go on until a `;` or the next keyword.
    fn ends_with_its_line(&self) -> bool {
        match self.keyword() {
            // Its list of receivers may go on.
            "SG_" => !self.text.trim_end().ends_with(','),
            keyword => matches!(keyword, "BO_" | "BS_" | "VERSION") || !is_keyword(keyword),
        }
    }

    /// The number of the message that it is about: the first one outside quotes.
    pub(crate) fn message_number(&self) -> Option<u64> {
        let unquoted = self.text.split('"').step_by(2);
        unquoted.flat_map(|part| part.split([' ', ':'])).find_map(|word| word.parse().ok())
    }

    /// What can-dbc makes of it, once it has what editors leave out and acnet does not need.
    pub(crate) fn parse(&self) -> Option<Dbc> {
        let text = self.text.trim_end();
        let whole = match self.keyword() {
            "BO_" if text.rsplit(':').next()?.split_whitespace().count() == 1 => {
                format!("{text} Vector__XXX")
            }
            "BO_" | "BU_" => format!("{text}\n"),
            "SG_" => {
                let (layout, unit) = text[..=text.rfind('"')?].split_once('"')?;
                // Some write the number 1 as `1.`.
                let layout = [",", ")", "|", "]"]
                    .iter()
                    .fold(layout.to_owned(), |it, end| it.replace(&format!(".{end}"), end));
                format!("BO_ 0 Any: 0 Any\n{layout}\"{unit} Any")
            }
            "SIG_VALTYPE_" if !text.contains(':') => {
                text.rsplit_once(' ').map(|(it, code)| format!("{it} : {code};"))?
            }
            _ => format!("{text};"),
        };
        Dbc::try_from(whole.as_str()).ok()
    }

    /// Its start, for a message.
    pub(crate) fn excerpt(&self) -> String {
        self.text.trim_end().chars().take(100).collect()
    }
}

pub(crate) fn split(text: &str) -> Result<Vec<Statement>, Mistake> {
    let mut statements: Vec<Statement> = Vec::new();
    let (mut is_open, mut is_quoted) = (false, false);
    let text = text.replace("\r\n", "\n");
    let mut lines =
        (1..).zip(text.split(['\n', '\r']).map(str::trim)).filter(|(_, it)| !it.is_empty()).peekable();
    while let Some((line, mut rest)) = lines.next() {
        let is_before_a_keyword = lines.peek().is_none_or(|(_, next)| is_keyword(first_word(next)));
        while !rest.is_empty() && (is_quoted || !rest.starts_with("//")) {
            if !is_quoted && (!is_open || is_keyword(first_word(rest))) {
                statements.push(Statement { line, text: String::new(), quotes_a_statement: false });
            }
            let last = statements.len() - 1;
            let statement = &mut statements[last];
            statement.quotes_a_statement |= is_quoted && is_keyword(first_word(rest));
            let (part, after) = rest.split_at(length_of_part(rest, &mut is_quoted));
            statement
                .text
                .extend(part.chars().map(|it| if it.is_whitespace() { ' ' } else { it }).chain([' ']));
            // A stray quote in a comment must not swallow the statements after it.
            let looks_ended =
                part.strip_suffix(';').is_some_and(|it| it.trim_end().ends_with('"')) && is_before_a_keyword;
            let has_ended = after.starts_with(';') || looks_ended || statement.ends_with_its_line();
            (is_open, is_quoted) = (!has_ended, is_quoted && !has_ended);
            rest = after.trim_start_matches(';').trim_start();
        }
    }
    match statements.last().filter(|_| is_quoted) {
        Some(last) => Err(Mistake::at(last.line, "a quote opens here, and is never closed")),
        // `NS_` lists keywords, one to a line.
        None => Ok(statements
            .into_iter()
            .filter(|it| !it.text.trim().is_empty() && !is_keyword(it.text.trim()))
            .collect()),
    }
}

/// Up to the first `;` or `//` outside quotes, or else all of it.
fn length_of_part(line: &str, is_quoted: &mut bool) -> usize {
    let bytes = line.as_bytes();
    for (place, byte) in bytes.iter().enumerate() {
        match byte {
            b'"' if *is_quoted && bytes[..place].ends_with(b"\\") => {}
            b'"' => *is_quoted = !*is_quoted,
            b';' if !*is_quoted => return place,
            b'/' if !*is_quoted && bytes[place..].starts_with(b"//") => return place,
            _ => {}
        }
    }
    bytes.len()
}
