//! Cargo keeps crates from importing one another in a circle. This does the same for the top-level
//! modules of each server crate.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use crate::harness::ROOT;

const SERVER_CRATES: [&str; 10] = [
    "api",
    "core",
    "env",
    "files",
    "guildhall",
    "identity",
    "model",
    "realtime",
    "social",
    "store",
];

/// For each module, the modules that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// Returns a file's code, without its comments and its tests.
fn code(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    Vec::from_iter(text.lines().filter(|line| !line.trim().starts_with("//"))).join("\n")
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Returns the names that follow `prefix`. For `crate::{a::B, C}`, these are `a` and `C`.
fn names_after(code: &str, prefix: &str) -> Vec<String> {
    let first_word =
        |text: &str| String::from_iter(text.trim_start().chars().take_while(|c| is_word(*c)));
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        names.push(first_word(rest));
        let mut depth = 0;
        for (index, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => names.push(first_word(&rest[index + 1..])),
                _ => {}
            }
        }
    }
    names
}

fn files_in(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.into()] };
    entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect()
}

fn imports(source: &Path) -> Imports {
    let root =
        ["lib.rs", "main.rs"].map(|name| source.join(name)).into_iter().find(|file| file.exists());
    let root = root.unwrap();
    let module_of = |file: &Path| {
        let top = file.strip_prefix(source).unwrap().iter().next().unwrap();
        Path::new(top).file_stem().unwrap().display().to_string()
    };
    let mut files = files_in(source);
    files.retain(|file| *file != root && !file.ends_with("tests.rs"));

    // A name that the crate's root exports again stands for the module that it comes from.
    let mut origins = BTreeMap::new();
    for module in files.iter().map(|file| module_of(file)) {
        let exported = names_after(&code(&root).replace("self::", ""), &format!(" {module}::"));
        origins.extend(
            exported.into_iter().chain([module.clone()]).map(|name| (name, module.clone())),
        );
    }
    origins.remove("");

    let mut imports = Imports::new();
    for file in files {
        let module = module_of(&file);
        let depth = file.strip_prefix(source).unwrap().iter().count()
            - usize::from(file.ends_with("mod.rs"));
        let names =
            ["crate::", &"super::".repeat(depth)].map(|prefix| names_after(&code(&file), prefix));
        let used = names.iter().flatten().filter_map(|name| origins.get(name));
        imports
            .entry(module.clone())
            .or_default()
            .extend(used.filter(|used| **used != module).cloned());
    }
    imports
}

/// Returns the modules that are in a circle, or that import one which is.
fn circles(mut imports: Imports) -> Imports {
    while let Some((free, _)) = imports.iter().find(|(_, used)| used.is_empty()) {
        let free = free.clone();
        imports.remove(&free);
        imports.values_mut().for_each(|used| _ = used.remove(&free));
    }
    imports
}

#[test]
fn no_modules_of_a_server_crate_import_one_another_in_a_circle() {
    for name in SERVER_CRATES {
        let imports = imports(&Path::new(ROOT).join(format!("crates/{name}/src")));
        assert_eq!(circles(imports), Imports::new(), "in {name}");
    }
}

#[test]
fn a_circle_is_found_however_its_imports_are_written() {
    let folder = tempfile::TempDir::new().unwrap();
    fs::create_dir(folder.path().join("b")).unwrap();
    for (name, text) in [
        ("lib.rs", "pub use self::{\n    a::{First, Second},\n};"),
        ("a.rs", "use crate::{d::{X, c}, b::Y};"),
        ("b/inner.rs", "fn f() { super::super::c::g() }"),
        ("c.rs", "use crate::Second;"),
        ("d.rs", "// crate::a"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(Vec::from_iter(circles(imports(folder.path())).into_keys()), ["a", "b", "c"]);
}
