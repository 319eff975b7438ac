//! Matches the paths of two runs that were made in different folders.
//!
//! Each new path finds the one old path with which it shares the longest ending. That is a vote for what comes before
//! the ending in each, and the pair of beginnings with the most votes is taken for the two checkouts.

use std::collections::{BTreeMap, HashMap};

/// The beginning of the baseline's paths, and what stands for it now.
#[derive(Default, PartialEq, Debug)]
pub struct Checkouts {
    old: String,
    new: String,
}

/// A path with forward slashes, and no step that leads nowhere.
pub fn normalise(path: &str) -> String {
    let mut steps: Vec<&str> = Vec::new();
    for (index, step) in path.split(['/', '\\']).enumerate() {
        match step {
            "" | "." if index > 0 || step == "." => {}
            ".." if steps.last().is_some_and(|last| !["", ".."].contains(last)) => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// From the whole path to its file's name.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    /// No real path has more steps that matter, and this keeps the time linear.
    const STEPS: usize = 64;
    let tails: Vec<&str> = path.rmatch_indices('/').take(STEPS).map(|(at, _)| &path[at + 1..]).collect();
    [path].into_iter().chain(tails.into_iter().rev())
}

impl Checkouts {
    /// The paths must be normalised.
    pub fn find<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> Self {
        let mut owners: HashMap<&str, Option<&str>> = HashMap::new();
        for path in old {
            for ending in endings(path) {
                // A whole path keeps its own name, though a longer one may end in it.
                let owner = owners.entry(ending).or_insert(Some(path));
                if ending == path {
                    *owner = Some(path);
                } else if *owner != Some(path) && *owner != Some(ending) {
                    *owner = None;
                }
            }
        }
        let mut votes = BTreeMap::<(&str, &str), usize>::new();
        for path in new {
            if let Some((ending, Some(owner))) = endings(path).find_map(|ending| Some((ending, *owners.get(ending)?))) {
                let [old, new] = [owner, path].map(|path| &path[..path.len() - ending.len()]);
                *votes.entry((old, new)).or_default() += 1;
            }
        }
        let winner = votes.into_iter().rev().max_by_key(|&(_, count)| count);
        winner.map(|((old, new), _)| Self { old: old.to_owned(), new: new.to_owned() }).unwrap_or_default()
    }

    /// What the baseline may call a file, the likelier first.
    pub fn old_names(&self, path: &str) -> impl Iterator<Item = String> + use<> {
        let path = normalise(path);
        path.strip_prefix(&self.new).map(|rest| format!("{}{rest}", self.old)).into_iter().chain([path])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The old name of the first new path.
    fn old_name(old: &[&str], new: &[&str]) -> String {
        let [old, normal] = [old, new].map(|paths| paths.iter().map(|path| normalise(path)).collect::<Vec<_>>());
        let checkouts = Checkouts::find(old.iter().map(String::as_str), normal.iter().map(String::as_str));
        checkouts.old_names(new[0]).next().unwrap()
    }

    #[test]
    fn namesakes_in_other_folders_are_kept_apart() {
        let old = ["/ci/7/a/x.frag", "/ci/7/b/x.frag", "/ci/7/x.frag"];
        assert_eq!(old_name(&old, &["./x.frag", "./a/x.frag", "./b/x.frag"]), "/ci/7/x.frag");
        assert_eq!(old_name(&old, &["/home/me/b/x.frag", "/home/me/c/x.frag"]), "/ci/7/b/x.frag");
        assert_eq!(old_name(&["C:\\src\\a\\x.frag"], &["../work/../a//x.frag"]), "C:/src/a/x.frag");
        assert_eq!(old_name(&["a/x.frag", "x.frag"], &["/new/x.frag", "/new/a/x.frag"]), "x.frag");
    }

    #[test]
    fn one_file_that_moved_does_not_move_the_others() {
        assert_eq!(old_name(&["a/x", "a/y", "a/z"], &["b/x", "a/y", "a/z"]), "b/x");
        assert_eq!(old_name(&["a/x", "a/y"], &["b/x", "a/y"]), "b/x");
    }
}
