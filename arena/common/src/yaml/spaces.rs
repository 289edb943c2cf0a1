//! The odd spaces in YAML that was pasted from elsewhere.

/// Makes plain spaces of those that web pages and editors put in: no-break spaces in a line's
/// indentation, and no-break spaces and tabs after its dash or its first colon. Columns stay,
/// and so does the text of a `|` block.
pub fn with_plain_spaces(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut block_below = None;
    for line in text.split_inclusive('\n') {
        let indent = line.chars().take_while(|one| matches!(one, ' ' | '\u{a0}')).count();
        if block_below.is_some_and(|least| indent > least || line.trim().is_empty()) {
            plain.extend(std::iter::repeat_n(' ', indent).chain(line.chars().skip(indent)));
            continue;
        }
        block_below = line.trim_end().trim_end_matches(['-', '+']).ends_with('|').then_some(indent);
        let (mut in_lead, mut has_dash, mut in_gap, mut has_key) = (true, false, false, false);
        let is_blank = line.trim().is_empty() || line.trim_start().starts_with('#');
        for character in line.chars() {
            let is_space = match character {
                ' ' | '\u{a0}' => in_lead || in_gap,
                '\t' => in_lead && (has_dash || is_blank) || in_gap,
                _ => false,
            };
            plain.push(if is_space { ' ' } else { character });
            if !is_space {
                has_dash |= character == '-';
                in_lead &= matches!(character, '-' | '\t');
                in_gap = character == ':' && !has_key;
                has_key |= matches!(character, ':' | '"' | '\'');
            }
        }
    }
    plain
}
