//! pest's pairs as a flat list, which unlike them can be handed to another thread.

use pest::iterators::Pair;

use super::Rule;

/// A rule that matched. Those inside it follow it.
#[derive(Clone, Copy)]
pub struct Match {
    rule: Rule,
    first_token: u32,
    last_token: u32,
    children: u32,
    descendants: u32,
}

/// Appends `clause`, whose span counts tokens from `offset`.
pub fn flatten(clause: Pair<Rule>, offset: usize, matches: &mut Vec<Match>) {
    let mut open = smallvec::SmallVec::<[usize; 32]>::new();
    for event in clause.tokens() {
        match event {
            pest::Token::Start { rule, pos } => {
                if let Some(&parent) = open.last() {
                    matches[parent].children += 1;
                }
                open.push(matches.len());
                let first_token = (offset + pos.pos()) as u32;
                matches.push(Match { rule, first_token, last_token: 0, children: 0, descendants: 0 });
            }
            pest::Token::End { pos, .. } => {
                let index = open.pop().expect("pest balances its events");
                matches[index].last_token = (offset + pos.pos() - 1) as u32;
                matches[index].descendants = (matches.len() - index - 1) as u32;
            }
        }
    }
}

/// A match, with the children that have not been taken yet.
pub struct Node<'m> {
    pub rule: Rule,
    pub first: usize,
    pub last: usize,
    pub children: usize,
    pub descendants: &'m [Match],
}

impl<'m> Node<'m> {
    /// Takes the first match off `matches`, with those inside it.
    pub fn take(matches: &mut &'m [Match]) -> Option<Self> {
        let Match { rule, first_token, last_token, children, descendants } = *matches.split_off_first()?;
        let descendants = matches.split_off(..descendants as usize)?;
        Some(Self {
            rule,
            first: first_token as usize,
            last: last_token as usize,
            children: children as usize,
            descendants,
        })
    }

    pub fn next(&mut self) -> Option<Self> {
        self.children = self.children.checked_sub(1)?;
        Self::take(&mut self.descendants)
    }

    pub fn child(&mut self) -> Self {
        self.next().expect("the grammar requires this child")
    }

    pub fn next_rule(&self) -> Option<Rule> {
        self.descendants.first().map(|next| next.rule)
    }

    pub fn next_if(&mut self, rule: Rule) -> Option<Self> {
        (self.next_rule() == Some(rule)).then(|| self.child())
    }
}
