//! Separates a reply's final answer from the reasoning around it, where a model may draft answers
//! that it later rejects.

use std::sync::LazyLock;

use regex::Regex;

use super::regex;

const NAMES: &str =
    "think|thinking|thoughts?|reason|reasoning|analysis|reflection|scratch_?pad|draft";

/// Each way to mark reasoning, as the pattern of its start and that of its end. `NAME` stands for
/// any of [`NAMES`]. Letter case is ignored, and `^` and `$` match at each line.
const MARKINGS: [(&str, &str); 6] = [
    // `<think>`, `[THINK]`, `◁think▷`, `<seed:think>` and `<|START_THINKING|>`.
    (
        r"(?:<|\[|◁)\|?(?:[a-z]+:|start_|begin_of_)?NAME(?: [a-z_]+=[^<>\n]*)?\|?(?:>|\]|▷)",
        r"(?:<|\[|◁)\|?(?:/(?:[a-z]+:)?|end_(?:of_)?)NAME ?\|?(?:>|\]|▷)",
    ),
    // The channels of gpt-oss, also after a server has dropped their special tokens.
    (
        r"<\|channel\|> ?(?:analysis|commentary)|\A\s*(?-i:(?:assistant)?analysis)",
        r"<\|channel\|> ?final(?:[^\n]{0,40}?<\|message\|>)?|assistantfinal",
    ),
    // Gemma.
    (r"<\|channel>|<unused94>", r"<channel\|>|<unused95>"),
    // `ollama run`, and programs like it.
    (
        r"^[^a-z0-9\n]*(?:thinking|reasoning)(?:\.\.\.|…)",
        r"(?:^|\.\.\.|…) ?done (?:thinking|reasoning)\.*",
    ),
    // Chat interfaces fold reasoning away.
    (r"<details[ >]", r"</details>"),
    // A fenced block. Its end looks like any other block's, so the pattern takes in the start too.
    (r"^```NAME\r?$", r"^```NAME\r?\n(?s:.*?)^```"),
];

static ANY_START: LazyLock<Regex> = LazyLock::new(|| marks(&MARKINGS.map(|(start, _)| start)));
static ANY_END: LazyLock<Regex> = LazyLock::new(|| marks(&MARKINGS.map(|(_, end)| end)));

/// In prose, reasoning stands under a heading, and the answer may have one too.
static REASONING_HEADING: LazyLock<Regex> =
    LazyLock::new(|| marks(&[r"^[#* ]*(?:here is my )?NAME(?: process)?[* ]*(?::|\r?$)"]));
static ANSWER_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    marks(&[
        r"^[#* ]*(?:final|(?:final |here is my )?answer|(?:final|here is my) response)[* ]*(?::\**|\r?$)",
        r"<(?:final_?answer|answer|final)>|<\|start_response\|>|\[begin final response\]",
    ])
});

/// JSON in a last paragraph or fenced block of its own.
static CLOSING_JSON: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\n\s*(?:\n|```(?:json)?\s*)[\[{](?:[^\n]|\n[^\n])*[\]}][`\s]*\z"));

/// What ends a model's turn or its answer, when a server leaves it in.
static SPECIAL_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    marks(&[
        r"<\|[a-z_]+\|>(?:assistant)?",
        r"</(?:final_?answer|answer|final)>",
    ])
});

fn marks(patterns: &[&str]) -> Regex {
    let any = patterns.join("|").replace("NAME", &format!("(?:{NAMES})"));
    regex(&format!("(?im){any}"))
}

/// The final answer in `reply`, which is empty if all of it is reasoning.
pub fn remove(reply: &str) -> String {
    let answer = outside_headings(outside_marks(reply));
    SPECIAL_TOKEN.replace_all(answer, "\n").into_owned()
}

fn outside_marks(reply: &str) -> &str {
    // Only the last end counts, since reasoning can quote a mark. It needs no start, because many
    // chat templates put that into the prompt.
    let Some(last_end) = ANY_END.find_iter(reply).last() else {
        return before_first(&ANY_START, reply);
    };
    if has_unended_start(&reply[..last_end.end()]) {
        return "";
    }
    let after = &reply[last_end.end()..];
    let is_followed = !SPECIAL_TOKEN.replace_all(after, "").trim().is_empty();
    if is_followed {
        return before_first(&ANY_START, after);
    }
    // The model may have answered first, and explained itself afterwards.
    match ANY_START.find(reply) {
        Some(start) if !ANY_END.is_match(&reply[..start.start()]) => &reply[..start.start()],
        _ => "",
    }
}

/// Whether `text` opens with a tag that it never closes, as when `<think>` holds a whole
/// `<draft>…</draft>` and is then cut off.
fn has_unended_start(text: &str) -> bool {
    let lower_case = text.trim_start().to_lowercase();
    let Some((name, rest)) = lower_case
        .strip_prefix('<')
        .and_then(|tag| tag.split_once('>'))
    else {
        return false;
    };
    let is_plain_tag = name.chars().all(|letter| letter.is_ascii_lowercase());
    is_plain_tag && ANY_START.is_match(&format!("<{name}>")) && !rest.contains(&format!("</{name}"))
}

fn outside_headings(text: &str) -> &str {
    if let Some(heading) = ANSWER_HEADING.find_iter(text).last() {
        return before_first(&REASONING_HEADING, &text[heading.end()..]);
    }
    let Some(heading) = REASONING_HEADING.find(text) else {
        return text;
    };
    // Nothing marks the end of this reasoning, so only JSON that stands apart can be the answer.
    if let Some(json) = CLOSING_JSON.find(text[heading.end()..].trim_start()) {
        return json.as_str();
    }
    // A list may give a reason under each label, and those reasons are not drafts.
    let before = &text[..heading.start()];
    let has_several = REASONING_HEADING.is_match(&text[heading.end()..]);
    if has_several && super::NUMBERED_LINE.is_match(before) {
        return text;
    }
    before
}

fn before_first<'a>(mark: &Regex, text: &'a str) -> &'a str {
    match mark.find(text) {
        Some(found) => &text[..found.start()],
        None => text,
    }
}
