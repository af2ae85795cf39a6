//! Parsing XML of a bounded depth.

use roxmltree::{Document, Node, ParsingOptions};

/// Far more than any real file, and far less than overflows the parser's stack.
const MOST_LEVELS: usize = 64;
const MOST_NODES: u32 = 4_000_000;

pub(super) fn parse(text: &str) -> Result<Document<'_>, String> {
    if is_too_deep(text) {
        return Err(format!("its elements are nested past the limit of {MOST_LEVELS} levels"));
    }
    let options = ParsingOptions { nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|cause| cause.to_string())
}

pub(super) fn children<'a>(parent: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent.children().filter(move |it| it.has_tag_name(tag))
}

pub(super) fn is_true(attribute: Option<&str>) -> bool {
    matches!(attribute.map(str::trim), Some("true" | "1"))
}

fn is_too_deep(mut text: &str) -> bool {
    const WITHOUT_ELEMENTS: [(&str, &str); 3] = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
    let mut depth = 0_usize;
    while let Some((_, tag)) = text.split_once('<') {
        let skipped = WITHOUT_ELEMENTS.iter().find_map(|&(start, end)| Some((tag.strip_prefix(start)?, end)));
        if let Some((inside, end)) = skipped {
            text = inside.split_once(end).map_or("", |(_, rest)| rest);
            continue;
        }
        let (inside, rest) = tag.split_at(tag_end(tag));
        if inside.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !inside.ends_with('/') {
            depth += 1;
        }
        if depth > MOST_LEVELS {
            return true;
        }
        text = rest;
    }
    false
}

/// The place of the first `>` outside quotes.
fn tag_end(tag: &str) -> usize {
    let mut quote = None;
    let end = tag.bytes().position(|byte| {
        match quote {
            Some(open) if byte == open => quote = None,
            None if matches!(byte, b'"' | b'\'') => quote = Some(byte),
            _ => {}
        }
        quote.is_none() && byte == b'>'
    });
    end.unwrap_or(tag.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_hides_depth_and_nothing_but_elements_adds_to_it() {
        for level in ["<a>", "<a b='/>'>", "<a><!--></a>-->", "<a><![CDATA[</a>]]>", "<a><?b </a>?>"] {
            let nested = |levels| level.repeat(levels) + &"</a>".repeat(levels);
            assert!(parse(&nested(MOST_LEVELS)).is_ok(), "{level}");
            assert!(parse(&nested(100_000)).unwrap_err().contains("64 levels"), "{level}");
        }
        assert!(parse(&format!("<a>{}</a>", "<b c='>'/><!-- <b> --><b></b>".repeat(100))).is_ok());
    }
}
