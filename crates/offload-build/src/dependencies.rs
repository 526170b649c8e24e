//! Reading the rules for make that clang writes.

/// Every file that some rule depends on.
pub fn files(rules: &str) -> Vec<String> {
    let (mut files, mut word, mut letters) = (Vec::new(), String::new(), rules.chars().peekable());
    while let Some(letter) = letters.next() {
        let escaped = match letter {
            '\\' => letters.next_if(|next| matches!(next, ' ' | '#')),
            '$' => letters.next_if_eq(&'$'),
            _ => None,
        };
        match escaped {
            Some(letter) => word.push(letter),
            None if letter.is_ascii_whitespace() => files.push(std::mem::take(&mut word)),
            None => word.push(letter),
        }
    }
    // A rule's target ends with a colon, and a line that goes on ends with a backslash.
    files.retain(|word| !word.is_empty() && !word.ends_with(':') && word != "\\");
    files.sort();
    files.dedup();
    files
}

#[test]
fn names_are_unescaped_and_targets_left_out() {
    let rules = "out: my\\ dir/a.c \\\n  b\\#$$.h\nb\\#$$.h:\nout: b\\#$$.h\n";
    assert_eq!(files(rules), ["b#$.h", "my dir/a.c"]);
}
