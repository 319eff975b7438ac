//! The files that an HLSL or Slang source may bring in, read off its text.
//!
//! Every `#include`, `import` and `__include` counts, even one that a condition leaves out, since a build that runs once
//! too often is harmless. A name that a macro gives is not seen.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::read_text;

pub fn find(text: &str, path: &Path, folders: &[PathBuf]) -> Vec<PathBuf> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = vec![(path.to_owned(), text.to_owned())];
    while let Some((from, text)) = pending.pop() {
        let folders = [&from, path].into_iter().filter_map(Path::parent).chain(folders.iter().map(AsRef::as_ref));
        for name in text.lines().flat_map(names_in) {
            for file in folders.clone().map(|folder| folder.join(&name)).filter(|file| file.is_file()) {
                if seen.insert(file.canonicalize().ok()) {
                    pending.extend(read_text(&file).map(|text| (file.clone(), text)));
                    found.push(file);
                }
            }
        }
    }
    found
}

/// The file names that a line may stand for.
fn names_in(line: &str) -> Vec<String> {
    let line = line.trim_start();
    if let Some(rest) = line.strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("include")) {
        return rest.split(['"', '<', '>']).nth(1).map(String::from).into_iter().collect();
    }
    let line = line.strip_prefix("__exported").unwrap_or(line).trim_start();
    let Some(rest) = line.strip_prefix("import ").or(line.strip_prefix("__include ")) else { return Vec::new() };
    match rest.split('"').nth(1) {
        Some(name) => vec![name.to_owned(), format!("{name}.slang")],
        None => {
            let module = rest.split(';').next().unwrap_or(rest).trim().replace('.', "/") + ".slang";
            vec![module.replace('_', "-"), module]
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn includes_and_imports_are_followed_once() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            ("src/near.h", "#include \"../src/near.h\"\n # include <far.h> // note"),
            ("lib/far.h", "import light.soft_shadow;"),
            ("lib/light/soft-shadow.slang", ""),
            ("lib/unused.h", ""),
        ];
        for (name, text) in files {
            std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(name), text).unwrap();
        }
        let text = "#include \"near.h\"\n#include \"absent.h\"\n// #include \"unused.h\"";
        let found = super::find(text, &root.path().join("src/a.hlsl"), &[root.path().join("lib")]);
        assert_eq!(found, files[..3].iter().map(|(name, _)| root.path().join(name)).collect::<Vec<_>>());
    }
}
